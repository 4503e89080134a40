//! The shape of a line: what is left when its numbers and ids are taken out.

/// Hashes `line` with every word that holds a digit masked, and hands those words to `on_variable`.
/// Runs of spaces count as one, since numbers are padded into columns.
pub fn shape_of<'a>(line: &'a str, mut on_variable: impl FnMut(&'a str)) -> u64 {
    let mix = |hash: u64, byte: u8| (hash.rotate_left(5) ^ u64::from(byte)).wrapping_mul(0x517c_c1b7_2722_0a95);
    let (bytes, mut hash, mut at) = (line.as_bytes(), 1, 0);
    while let Some(&byte) = bytes.get(at) {
        if !byte.is_ascii_alphanumeric() {
            hash = if byte == b' ' { hash } else { mix(hash, byte) };
            at += 1;
            continue;
        }
        let (start, mut with_word, mut has_digit, mut is_hex) = (at, hash, false, true);
        while let Some(&byte) = bytes.get(at).filter(|byte| byte.is_ascii_alphanumeric()) {
            with_word = mix(with_word, byte);
            has_digit |= byte.is_ascii_digit();
            is_hex &= byte.is_ascii_hexdigit();
            at += 1;
        }
        if has_digit || (is_hex && at - start >= 8) {
            on_variable(&line[start..at]);
            hash = mix(hash, 0);
        } else {
            hash = with_word;
        }
    }
    hash
}
