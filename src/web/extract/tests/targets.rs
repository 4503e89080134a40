//! What a link's fragment points to.

use super::*;

const LONG: &str =
    "It takes a whole number, is read when the programme starts, and can be left out of any plan that has a curve.";

/// `None` if the fragment is missing.
fn target(body: &str, fragment: &str) -> Option<String> {
    let url = format!("https://a.test/page#{fragment}");
    let html = format!("<main><h1>Kiln</h1><p>{LONG}</p>{body}<h2>End</h2><p>{LONG}</p></main>");
    let page = extract(&html, Origin { url: Some(&url), content_type: Some("text/html") }, &Cancel::default()).unwrap();
    Some(page.text[page.linked?.bytes(&page.text)?].replace(LONG, "LONG"))
}

#[test]
fn an_id_at_a_heading_gives_all_that_is_under_it() {
    for heading in [
        "<h2 id=x>A</h2>",
        "<h2>A<a id=x href=#x>¶</a></h2>",
        "<h2><span id=x>A</span></h2>",
        "<a name=x></a><a name=y></a><h2>A</h2>",
        "<section id=x><h2>A</h2></section>",
        "<section id=x><span>1.2.0</span><h2>A</h2></section>",
        "<h2 id=user-content-x>A</h2>",
    ] {
        let body = format!("{heading}<p>b<div class=note><h2>Note</h2>c</div><h3>D</h3><p>e</p>");
        assert_eq!(target(&body, "x").as_deref(), Some("## A\n\nb\n\n**Note**\n\nc\n\n### D\n\ne"), "{heading}");
    }
}

#[test]
fn other_ids_give_their_definition_their_element_or_the_text_up_to_the_next() {
    for (body, expected) in [
        ("<dl><dt>a<dd>b<dt id=x>c<dt id=y>d<dd>e<dd>f<dt>g<dd>h</dl>", "**c**\n**d**\n\n  e\n\n  f"),
        ("<dl><dt><a id=x></a>a<dd>b</dl><p>c", "**a**\n\n  b"),
        ("<ul><li>a<li id=x>b<ul><li>c</ul><li>d</ul>", "- b\n  - c"),
        ("<table><tr><th>A<th>B<tr id=x><td>1<td>2<tr><td>3<td>4</table>", "| 1 | 2 |"),
        ("<div id=x><p>LONG<p>a</div><div><p>b</div>", "LONG\n\na"),
        ("<a name=x></a><p><b>a</b><p>LONG</p><a name=y></a><p>b", "**a**\n\nLONG"),
        ("<p>a<p id=x>b<p>c", "b\n\nc"),
        ("<pre>a\n<span id=x>b</span>\nc</pre>", "b\nc\n```"),
        ("<nav id=x><p>a</nav>", "a"),
    ] {
        assert_eq!(target(&body.replace("LONG", LONG), "x").as_deref(), Some(expected), "{body}");
    }
}

#[test]
fn a_fragment_is_decoded_and_may_be_missing() {
    assert_eq!(target("<h2 id='größe 2'>A</h2><p>b", "größe 2").as_deref(), Some("## A\n\nb"));
    assert_eq!(target("<h2>Power cuts</h2><p>b", "power-cuts").as_deref(), Some("## Power cuts\n\nb"));
    assert_eq!([target("<input name=x>", "x"), target("", "L2")], [None, None]);
}

proptest! {
    #![proptest_config(crate::testing::seeded(512))]

    #[test]
    fn the_words_of_any_element_are_in_its_section(
        tags in proptest::collection::vec(
            (select("p div span b code pre ul li dl dt dd table tr td h2 h3 blockquote a".split(' ').collect::<Vec<_>>()), any::<bool>()),
            1..25,
        ),
        chosen in any::<proptest::sample::Index>(),
    ) {
        let chosen = chosen.index(tags.len());
        let pieces = tags.iter().enumerate().map(|(index, (tag, closes))| match index == chosen {
            true => format!("<{tag}><i id=x>단어{index}.</i>"),
            false => format!("<{}{tag}>단어{index}.", if *closes { "/" } else { "" }),
        });
        let found = target(&pieces.collect::<String>(), "x").unwrap_or_default();
        prop_assert!(found.contains(&format!("단어{chosen}.")), "{found}");
    }
}
