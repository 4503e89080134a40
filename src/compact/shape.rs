//! The shape of a line: what is left when its numbers and ids are taken out.

const LETTER: u8 = 1;
const HEX_LETTER: u8 = 2;
const DIGIT: u8 = 4;
/// An id this long is masked even if it happens to have no digit.
const SHORTEST_HEX_ID: usize = 8;

/// Every byte of a log goes through this, and a table spares it the branches.
static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' => DIGIT,
            b'a'..=b'f' | b'A'..=b'F' => HEX_LETTER,
            b'g'..=b'z' | b'G'..=b'Z' => LETTER,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Hashes `line` with every word that holds a digit masked, and hands those words to `on_variable`.
/// Spaces do not count, since numbers are padded into columns.
pub fn shape_of<'a>(line: &'a str, mut on_variable: impl FnMut(&'a str)) -> u64 {
    let mix = |hash: u64, piece: u64| (hash.rotate_left(5) ^ piece).wrapping_mul(0x517c_c1b7_2722_0a95);
    let bytes = line.as_bytes();
    let mut hash = 1;
    let mut at = 0;
    while at < bytes.len() {
        let start = at;
        let mut word = 0u64;
        let mut classes = 0;
        while let Some(&byte) = bytes.get(at).filter(|&&byte| CLASSES[usize::from(byte)] != 0) {
            word = word.rotate_left(7) ^ u64::from(byte);
            classes |= CLASSES[usize::from(byte)];
            at += 1;
            // A decimal number is one word.
            let has_fraction = bytes.get(at) == Some(&b'.') && bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
            at += usize::from(has_fraction && byte.is_ascii_digit());
        }
        if classes & DIGIT != 0 || (classes == HEX_LETTER && at - start >= SHORTEST_HEX_ID) {
            on_variable(&line[start..at]);
            hash = mix(hash, 0);
        } else if classes != 0 {
            hash = mix(hash, word);
        }
        hash = bytes.get(at).filter(|&&byte| byte != b' ').map_or(hash, |&byte| mix(hash, u64::from(byte)));
        at += 1;
    }
    hash
}
