mod furniture;
mod meaning;
mod seen;
mod targets;

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::{Cancel, Error, Result};

fn extract_as(body: &str, content_type: &str) -> Result<Extracted> {
    let origin = Origin { url: Some("https://a.test/docs/page"), content_type: Some(content_type) };
    extract(body, origin, &Cancel::default())
}

fn markdown(html: &str) -> String {
    extract_as(html, "text/html").unwrap().text
}

fn assert_converts(cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter(|(html, expected)| markdown(html) != *expected);
    let wrong: Vec<String> = wrong.map(|(html, _)| format!("{html}\n gives {:?}", markdown(html))).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn refusal(bytes: &[u8], content_type: &str) -> String {
    extract_as(&String::from_utf8_lossy(bytes), content_type).unwrap_err().to_string()
}

#[test]
fn elements_become_markdown() {
    for (html, expected) in [
        ("<h2>Use <code>x</code><a href='#use'>¶</a></h2><p>a <b>b </b>2<sup>8</sup>", "## Use `x`\n\na **b** 2^8"),
        (
            "<a href='../a (b)'>up</a> <a href='#x'>here</a> <a href='javascript:x()'>js</a>",
            "[up](https://a.test/a%20%28b%29) here js",
        ),
        ("<base href='https://b.test/v2/'><a href=x>x</a>", "[x](https://b.test/v2/x)"),
        ("<ol start=3><li><p>a<ul><li>b</ul><li>c</ol>", "3. a\n\n   - b\n4. c"),
        ("<dl><dt>-l<dt>--local<dd><p>Links.</dl>After", "**-l**\n**--local**\n\n  Links.\n\nAfter"),
        (
            "<div class=highlight-python><pre><span class=linenos>1</span>if a:\n\t```b</pre></div>",
            "````python\nif a:\n\t```b\n````",
        ),
        ("<pre class=language-js><div>a<br></div><div>  b</div><div>c</div></pre>", "```js\na\n  b\nc\n```"),
        (
            "<h4 class=code-header>fn <a href=/u>len</a>(&amp;self)<div>where T: Eq</div></h4>",
            "#### fn len(&self) where T: Eq",
        ),
        (
            "<table><tr><th>A<th>B<tr><td rowspan=2>x<td><p>a|b<p>c<tr><td>d</table>",
            "| A | B |\n|---|---|\n| x | a\\|b c |\n| x | d |",
        ),
        ("<table><tr><td>Default:<td><pre>a\nb</pre><tr><td>c<td>d</table>", "Default:\n\n```\na\nb\n```\n\nc\n\nd"),
        ("<p># not a heading<p><math alttext='x^2'><mi>x</mi></math>", "\\# not a heading\n\n$x^2$"),
    ] {
        assert_eq!(markdown(html), expected, "{html}");
    }
}

#[test]
fn furniture_goes_and_content_in_odd_places_stays() {
    let prose = "A sentence of the article. ".repeat(30);
    let text = markdown(&format!(
        "<header><a href=/>GONE</a></header><nav><a href=/a>GONE</a></nav><div>We use cookies. GONE</div>
         <main><h1>kept1</h1><ul><li><a href=#a>GONE</a><li><a href=#b>GONE</a><li><a href=#c>GONE</a></ul><p>{prose}{prose}
           </p><button>GONE</button><aside>kept2</aside><div role=tabpanel hidden>kept3</div>
           <section id=sidebar><h2>Sidebar</h2>kept4</section><div class=menu>kept5 is an option.</div>
           <article>kept6<footer>kept7</footer></article><article>kept8</article><script>GONE</script>
         </main><div id=comments>kept9 {prose}</div><article>kept0</article><footer>GONE</footer>"
    ));
    assert!(!text.contains("GONE"), "{text}");
    assert!((0..=9).all(|number| text.contains(&format!("kept{number}"))), "{text}");
}

#[test]
fn a_thread_in_noscript_and_a_page_of_links_are_content() {
    assert_eq!(
        markdown("<script></script><div id=app></div><noscript><p>Question<p>Answer</noscript>"),
        "Question\n\nAnswer"
    );
    assert_eq!(markdown("<nav><a href=/a>Index</a></nav>"), "[Index](https://a.test/a)");
}

#[test]
fn other_text_passes_through() {
    for (text, content_type) in
        [("{\"id\": 9007199254740993}", "application/json"), ("<b>\ta  \n", "text/plain"), ("# A\n", "text/markdown")]
    {
        let page = extract_as(text, content_type).unwrap();
        assert_eq!((page.text.as_str(), page.is_plain), (text, content_type != "text/markdown"));
    }
}

#[test]
fn what_holds_no_text_is_named() {
    assert!(refusal(b"%PDF-1.7", "text/html").contains("a PDF"));
    assert!(refusal(b"\xff\xd8\xff\xe0\0\x10JFIF", "text/html").contains("an image"));
    assert!(refusal(b"", "image/webp").contains("an image"));
    assert!(refusal(b"PK\x03\x04\0\0\x08\0", "application/zip").contains("binary data (application/zip)"));
    assert!(refusal(b"<script src=a></script><div id=root></div>", "text/html").contains("JavaScript"));
    assert!(
        refusal(b"<script></script><noscript>Please enable JavaScript.</noscript>", "text/html")
            .contains("needs JavaScript")
    );
    assert!(refusal(&vec![b'a'; MAX_PAGE_BYTES + 1], "text/plain").contains("10 MB"));
}

#[test]
fn deep_nesting_is_read_or_refused_on_a_small_stack() {
    let run = || {
        assert!(markdown(&format!("{}core", "<blockquote><ul><li>".repeat(600))).ends_with("core"));
        assert!(refusal("<div>".repeat(5_000).as_bytes(), "text/html").contains("deeper than the limit"));
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn a_cancelled_extraction_stops() {
    let cancel = Cancel::default();
    cancel.cancel();
    assert!(matches!(extract("<p>text", Origin::default(), &cancel), Err(Error::Aborted)));
}

proptest! {
    #![proptest_config(crate::testing::seeded(512))]

    #[test]
    fn no_word_is_lost_from_any_tangle_of_content_elements(
        tags in proptest::collection::vec((
            select("p div span b code pre ul ol li dl dt dd table tr td th caption h2 blockquote sup br a".split(' ').collect::<Vec<_>>()),
            any::<bool>(),
            any::<bool>(),
        ), 1..40),
    ) {
        let word = |index: usize| format!("단어{index}.");
        let pieces = tags.iter().enumerate().map(|(index, (tag, closes, has_word))| {
            format!("<{}{tag} href=/x>{}", if *closes { "/" } else { "" }, if *has_word { word(index) } else { String::new() })
        });
        let text = markdown(&format!("<body>start {}", pieces.collect::<String>()));
        for (index, _) in tags.iter().enumerate().filter(|(_, tag)| tag.2) {
            prop_assert!(text.contains(&word(index)), "{text}");
        }
    }
}
