//! Extraction changes no fact.

use proptest::prelude::*;
use proptest::sample::select;

use super::super::{Origin, refresh_target};
use super::{assert_converts, extract_as, markdown, refusal};
use crate::Cancel;

#[test]
fn numbers_stay_apart() {
    assert_converts(&[
        ("<p>1010<sub>2</sub> of CO<sub>2</sub> on the 1<sup>st</sup>", "1010_2 of CO2 on the 1st"),
        ("<p>2<sup>n-1</sup> and 10<sup>3</sup>5 and x<sub>i</sub>", "2^(n-1) and 10^3 5 and x_i"),
        (
            "<p>500<sup><a href=#n>3</a></sup>, 600<a href=#n><sup>4</sup></a>, 700<a href=#n>5</a>",
            "500[3], 600[4], 700[5]",
        ),
        ("<p>500<sup><a href=#n>[3]</a></sup> 9<sup><a href=/n>1</a></sup>", "500[3] 9^[1](https://a.test/n)"),
        ("<p>$19<span class=cents>99</span> 2<span style='vertical-align: super'>8</span>", "$19 99 2^8"),
        ("<p><span>3</span><span>45</span> 7<img src=x>8 <span>Size</span><span>Large</span>", "3 45 7 8 Size Large"),
        ("<p>1<sup>1</sup>/<sub>2</sub> <b>10</b><b>20</b>", "1 1/2 **10** **20**"),
        ("<p>20<mark>24</mark> 1<!-- -->0 1<wbr>000 <em>1</em>5", "2024 10 1000 15"),
        (
            "<h2>2<sup>16</sup></h2><dl><dt>2<sup>32</sup></dl><p><code>2<sup>64</sup>-1</code>",
            "## 2^16\n\n**2^32**\n\n`2^64-1`",
        ),
    ]);
}

#[test]
fn formulas_keep_their_structure() {
    assert_converts(&[
        ("<p><math><msup><mn>2</mn><mn>16</mn></msup></math>", "$2^{16}$"),
        (
            "<p><math><mn>1</mn><mfrac><mn>3</mn><mn>4</mn></mfrac><msqrt><mn>2</mn></msqrt></math>",
            "$1\\frac{3}{4}\\sqrt{2}$",
        ),
        ("<p><math><msubsup><mi>x</mi> <mn>1</mn> <mn>2</mn></msubsup><mn>3</mn><mn>4</mn></math>", "$x_{1}^{2}3 4$"),
        (
            "<p><math><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr><mtr><mtd><mn>3</mn></mtd></mtr></mtable></math>",
            "$[1, 2; 3]$",
        ),
        ("<p>So <span class=katex><span class=katex-html>21</span></span>", "So (formula not shown)"),
        ("<p>So <script type='math/tex'>a_1</script>", "So $a_1$"),
    ]);
}

#[test]
fn code_keeps_its_lines_however_they_are_marked() {
    for html in [
        "<pre><code><span class=line>a 1</span><span class=line></span><span class=line>  b</span></code></pre>",
        "<pre><span class=line>a 1</span>\n<span class=line></span>\n<span class=line>  b</span></pre>",
        "<pre><span class=line>a 1\n</span><span class=line>\n</span><span class=line>  b\n</span></pre>",
        "<pre><span class=row>a 1</span><span class=row></span><span class=row>  b</span></pre>",
        "<pre><table><tr><td class='hljs-ln-line hljs-ln-numbers'>1<td class=hljs-ln-line>a 1<br><br>  b</table></pre>",
        "<pre><span data-line>a 1</span><span data-line></span><span data-line>  b</span></pre>",
        "<pre><code><span><i>a</i> 1</span><span></span><span>  <i>b</i></span></code></pre>",
        "<pre><span style='display:block'>a 1<br><br></span><span style='display:block'>  b</span></pre>",
        "<div class=cm-content><div class=cm-line>a 1</div><div class=cm-line><br></div><div class=cm-line>  b</div></div>",
        "<table class=highlight><tr><td class=blob-num>1<td class=file-line>a 1<tr><td class=blob-num>2<td class=file-line>\
         <tr><td class=blob-num>3<td class=file-line>  b</table>",
        "<pre><span class=line-number>1</span>a 1\n<span class=line-number>2</span>\n<span class=line-number>3</span>  b</pre>",
        "<pre><a href=#1 id=1>1</a>a 1\n<a href=#2 id=2>2</a>\n<a href=#3 id=3>3</a>  b</pre>",
        "<pre><span style='user-select:none'> 9</span>a 1\n\n<span aria-hidden=true>11</span>  b</pre>",
        "<pre><span class=twoslash-popup-container>const a: 1</span>a 1\n\n  b</pre>",
        "<div style='color: red; white-space: pre'>a 1\n\n  b</div>",
        "<style>p, div.out { white-space: pre }</style><div class=out>a <b>1</b>\n\n  b</div>",
        "<div><code>a 1\n\n  b</code></div>",
    ] {
        assert_converts(&[(html, "```\na 1\n\n  b\n```")]);
    }
    assert_converts(&[
        ("<pre><span class=k>let</span><span class=k> x</span></pre>", "```\nlet x\n```"),
        ("<p class=whitespace-pre-wrap>Steps:\n  one\ntwo", "Steps:\n  one\ntwo"),
        ("<p>A <span style='white-space: pre'>b c</span>\nd", "A b c d"),
    ]);
}

#[test]
fn what_a_click_reveals_stays_and_ticks_show() {
    assert_converts(&[
        (
            "<button aria-controls=a aria-expanded=false>Heat</button><p>Rated:</p><p id=a hidden>1280",
            "Heat\n\nRated:\n\n1280",
        ),
        ("<div><button>How hot?</button><div style='display: none'>1280</div></div>", "How hot?\n\n1280"),
        (
            "<div>Warranty</div><div hidden>Two years.</div><button>Post</button><p hidden>Free",
            "Warranty\n\nTwo years.\n\nPost\n\nFree",
        ),
        ("<h3>Heat</h3><div hidden>1280</div><p>Text <span hidden>Copied</span>", "### Heat\n\n1280\n\nText"),
        ("<a role=tab href=#b>Linux</a><div role=tabpanel id=b hidden>apt</div>", "Linux\n\n**Linux**\n\napt"),
        ("<ul><li><input type=checkbox checked>done<li><p><input type=checkbox> open</ul>", "- [x] done\n- [ ] open"),
    ]);
}

#[test]
fn each_value_stays_under_its_column() {
    for (cell, value) in [
        ("<svg aria-label=No><path/></svg>", "No"),
        ("<svg><title>Yes</title></svg>", "Yes"),
        ("<svg><use href='/all.svg#icon-check'/></svg>", "icon-check"),
        ("<span role=img title=Partly></span>", "Partly"),
        ("<div><i class='fa fa-lg fa-check'></i></div>", "check"),
        ("<div><svg></svg><span class=sr-only>Included</span></div>", "Included"),
        ("<img alt=Yes> since 2", "Yes since 2"),
        ("<input type=checkbox checked>", "[x]"),
        ("<h3>Big</h3><ul><li>1<li>2</ul>", "Big; 1; 2"),
        ("1<br>2", "1; 2"),
        ("<pre>a\n  b|c</pre>", "`a`<br>`  b\\|c`"),
        ("<table><tr><td>1<td>2<tr><td>3<td>4</table>", "1 2; 3 4"),
    ] {
        let html = format!("<table><tr><th>A<th>B<th>C<tr><td>x<td>{cell}</td><td>z</table>");
        assert_converts(&[(&html, &format!("| A | B | C |\n|---|---|---|\n| x | {value} | z |"))]);
    }
    assert_converts(&[(
        "<div role=grid><div role=rowgroup><div role=row><b role=columnheader aria-colspan=2>A</b><b role=columnheader>C</b></div></div>\
         <div role=row><i role=rowheader>1</i><div role=gridcell hidden>2</div><i role=cell>3</i></div></div>",
        "| A | | C |\n|---|---|---|\n| 1 | 2 | 3 |",
    )]);
}

#[test]
fn a_spanning_value_stands_in_each_cell_that_it_covers() {
    let table = "<table><tr><th>Plan<th>EU<th>US<th>Tax\
        <tr><td rowspan=2>Pro<td colspan=2>a|b<td rowspan=2>No<tr><td>1<td>2<tr><td colspan=4>Note</table>";
    let rows = "| Plan | EU | US | Tax |\n|---|---|---|---|\n| Pro | a\\|b | a\\|b | No |\n| Pro | 1 | 2 | No |\n| Note | | | |";
    assert_converts(&[(table, rows)]);
}

#[test]
fn what_a_style_or_an_attribute_says_is_written_out() {
    assert_converts(&[
        (
            "<pre><span class='line diff remove'>a = 1</span>\n<span class='line diff add'>a = 2</span></pre>",
            "```\n-a = 1\n+a = 2\n```",
        ),
        ("<p><span style='text-decoration: line-through'>$20</span> $15", "~~$20~~ $15"),
        ("<ol reversed><li>a<li>b</ol><ol><li value=7>c<li>d</ol>", "2. a\n1. b\n\n7. c\n8. d"),
        ("<p>e<sup>2x</sup>y on Linux <img alt=❌>", "e^(2x)y on Linux ❌"),
        (
            r#"<script>[{"@type": "Question", "name": "Gas?", "acceptedAnswer": {"@type": "Answer", "text": "No."}},
               {"@type": "Question", "name": "Oil?", "acceptedAnswer": {"@type": "Answer", "text": "No."}}]</script>"#,
            "**Gas?**\n\nNo.\n\n**Oil?**\n\nNo.",
        ),
    ]);
}

#[test]
fn what_is_only_labelled_html_passes_through() {
    for body in [
        r#"{"type": "List<String>", "html": "<html><p>1 &amp; 2</p></html>"}"#,
        "#include <vector>\nstd::vector<int> v;",
        "def page():\n    return '<html><b>hi</b></html>'\n",
        "<?php echo '<p>a</p>'; ?>",
        "<?xml version='1.0'?><feed><id>1</id></feed>",
        "a < b\n  c",
        "SELECT a WHERE b <p AND c > 2",
        "key: 1\nhtml: <b>x</b>",
        "<template>\n  <p>{{ heat }}</p>\n</template>",
        "<p align=center>Kiln</p>\n\n## Install\n\n    kiln<T> --fire",
    ] {
        let page = extract_as(body, "text/html").unwrap();
        assert_eq!((page.text.as_str(), page.is_plain), (body, true));
    }
    assert_converts(&[
        ("Hello <b>you</b>", "Hello **you**"),
        ("Warning: f() failed\n<html><p>a</p></html>", "Warning: f() failed\n\na"),
    ]);
}

#[test]
fn xhtml_closes_its_own_tags() {
    let page = "<html><head><title/><script src='a'/></head><body><p><a id='x' href='/y'/>a<br/><![CDATA[1 < 2]]></p></body></html>";
    assert_eq!(extract_as(page, "application/xhtml+xml").unwrap().text, "a\n1 < 2");
    assert_eq!(markdown(&format!("<?xml version='1.0'?>{page}")), "a\n1 < 2");
}

#[test]
fn text_that_is_only_in_a_pages_data_is_given() {
    let posts = r#"{"posts": [{"username": "ann", "flair": {"name": "x"}, "cooked": "<p>Why?</p>"}, {"cooked": "<pre>a\n b</pre>"}]}"#;
    let preloaded = serde_json::json!({"topic": posts}).to_string().replace('"', "&quot;");
    assert_converts(&[
        (
            r#"<script type=application/ld+json>{"headline": "Kilns", "articleBody": "Vent when t < 180.\nThen wait."}</script>"#,
            "**Kilns**\n\nVent when t < 180.\nThen wait.",
        ),
        (&format!("<script></script><div data-preloaded=\"{preloaded}\"></div>"), "**ann**\n\nWhy?\n\n```\na\n b\n```"),
        (
            r#"<p>Loading…<script>window.state = {"body": "Open the damper slowly."};</script>"#,
            "Open the damper slowly.",
        ),
        (
            r#"<footer>Kiln Inc.</footer><script>[{"@type": "WebSite", "description": "We love clay"},
               {"@type": "Product", "name": "K2", "description": "Fires to 1280."}]</script>"#,
            "Kiln Inc.\n\n**K2**\n\nFires to 1280.",
        ),
        ("<footer>Kiln Inc., since long ago.</footer><noscript>1280</noscript>", "Kiln Inc., since long ago.\n\n1280"),
        ("<noscript><iframe src=/track></noscript><p>Text", "Text"),
    ]);
    let shell = r#"<script type=application/json>{"signIn": "Please sign in to go on."}</script>"#;
    assert!(refusal(shell.as_bytes(), "text/html").contains("JavaScript"));
}

#[test]
fn a_sign_for_screen_readers_stays_in_its_number() {
    for (html, expected) in [
        ("Add <span><span>2</span>{/}<span>3</span></span> cup", "Add 2/3 cup"),
        ("1{+}<span class=num>1</span>⁄<span class=den>2</span>", "1+1⁄2"),
        ("<sup>2</sup>{/}<sub>3</sub>", "2/3"),
        ("<span>$14</span>{.}<span class=cents>95</span>", "$14.95"),
        ("$14{.}<sup>95</sup> $3<sup>{.}50</sup> in 1995.<sup>3</sup>", "$14.95 $3.50 in 1995.^3"),
        ("<span class=loss>{-}$12</span> and {minus }4 and 7{%}", "-$12 and minus 4 and 7%"),
        ("10<sup>{-}3</sup>", "10^(-3)"),
        ("4{ out of }5", "4 out of 5"),
        ("{$14.95}<span aria-hidden=true>$14<sup>95</sup></span>", "$14.95"),
        ("<span aria-hidden=true>5 kg</span> {5}", "5 kg"),
        ("Docs{(opens in a new tab)} 2", "Docs 2"),
    ] {
        let html = html.replace('{', "<span class=sr-only>").replace('}', "</span>");
        assert_converts(&[(&format!("<div><span>{html}</span></div>"), expected)]);
    }
}

#[test]
fn masked_text_listings_of_lines_and_numbered_cells_keep_their_meaning() {
    assert_converts(&[
        (
            "<pre>npm i <a href=/cdn-cgi/l/email-protection data-cfemail=016041302f33>[email protected]</a></pre>",
            "```\nnpm i a@1.2\n```",
        ),
        (
            "<div class=fragment><div class=line>if (a)</div><div class=line>  b();</div></div>",
            "```\nif (a)\n  b();\n```",
        ),
        (
            "<table class=highlight><tr><td class=blob-num data-line-number=1><td class='blob-code js-file-line'>if a:</td></tr>\
             <tr><td class=blob-num data-line-number=2><td class='blob-code js-file-line'>  b()</table>",
            "```\nif a:\n  b()\n```",
        ),
        (
            "<table><tr><th>A<th>B<th>C<tr><td aria-colindex=1>1<td aria-colindex=3>3</table>",
            "| A | B | C |\n|---|---|---|\n| 1 | | 3 |",
        ),
    ]);
}

#[test]
fn repeated_root_tags_are_read() {
    let tags: String = (0..100_000).map(|n| format!("<body a{n}=1><html b{n}>")).collect();
    assert_eq!(markdown(&format!("{tags}text")), "text");
}

#[test]
fn a_refresh_is_followed_when_it_leads_away_from_a_notice() {
    let origin = Origin { url: Some("https://a.test/docs/page"), content_type: Some("text/html") };
    let target = |content: &str, body: &str| {
        let html = format!("<meta HTTP-EQUIV=Refresh content=\"{content}\"><p>{body}");
        refresh_target(&html, None, origin, &Cancel::default()).unwrap().map(String::from)
    };
    let article = "A long text. ".repeat(200);
    let by_header = |header, body| refresh_target(body, Some(header), origin, &Cancel::default()).unwrap();
    assert_eq!(by_header("2; url=/new", "").map(String::from).as_deref(), Some("https://a.test/new"));
    assert_eq!(by_header("5; url=/ad", &article), None);
    assert_eq!(target("5; URL='new?a=1&amp;b'", "Moved").as_deref(), Some("https://a.test/docs/new?a=1&b"));
    assert_eq!(target("0;/new", &article).as_deref(), Some("https://a.test/new"));
    for (content, body) in
        [("30", "Live"), ("0; url=page#top", "Here"), ("900; url=/out", "Hi"), ("5; url=/ad", &article)]
    {
        assert_eq!(target(content, body), None, "{content}");
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(256))]

    #[test]
    fn numbers_in_elements_of_their_own_never_join(
        around in select(vec!["p", "h2", "li", "dt", "b", "blockquote"]),
        tags in proptest::collection::vec(select(vec!["sup", "sub", "span", "small", "a href=#n", "div", "i", "time"]), 2..8),
    ) {
        let numbers = tags.iter().map(|tag| format!("<{tag}>77</{}>", tag.split(' ').next().unwrap()));
        let text = markdown(&format!("<{around}>{}", numbers.collect::<String>()));
        prop_assert!(!text.contains("777") && text.matches("77").count() == tags.len(), "{text}");
    }
}
