//! Blocks are judged by their text, links and place, so these pages have no telling class names.

use super::markdown;

fn paragraphs(count: usize) -> String {
    (0..count)
        .map(|n| format!("<p>Shelf {n} of the kiln holds greenware until it is dry, which takes some days.</p>"))
        .collect()
}

fn cards(word: &str) -> String {
    let card =
        |n| format!("<div><h3><a href=/p{n}>Another fine story {word}{n}</a></h3><p>It is about {word} {n}.</p></div>");
    format!("<div>{}</div>", (0..4).map(card).collect::<String>())
}

fn assert_keeps(html: &str, count: usize) {
    let text = markdown(html);
    assert!(!text.contains("GONE"), "{text}");
    assert!((0..count).all(|number| text.contains(&format!("kept{number}"))), "{text}");
}

#[test]
fn what_surrounds_an_article_goes() {
    let prose = paragraphs(20);
    let related = cards("GONE");
    let share = "<div><a href='https://b.test/share?u=https%3A%2F%2Fa.test%2Fdocs'>GONE</a></div>";
    assert_keeps(
        &format!(
            "<div>Free shipping GONE on every order that is placed before the end of the month.</div>
             <div><h1>kept0</h1>{share}{prose}<ul><li>kept1</ul>{share}<p>See <a href=/x>kept2 and more</a>.</p></div>
             <div><h2>GONE</h2>{related}</div><ul><li><a href=/a>GONE</a><li><a href=/b>GONE</a></ul>
             <form><label>GONE</label><input></form><div role=dialog>{}GONE</div>
             <div>This site uses cookies to count its GONE visitors. <button>Accept</button></div>",
            "Sign up for the newsletter. ".repeat(20)
        ),
        3,
    );
}

#[test]
fn every_answer_of_a_thread_stays_however_short() {
    let post =
        |name: &str, text: &str| format!("<div class=c1><a href=/u/{name}>{name} Smith</a><div>{text}</div></div>");
    let replies =
        [post("Bo", "kept0"), post("Cy", "<a href=/d>kept1 in the long manual</a>"), post("Di", "kept2")].concat();
    let question = post("Al", &paragraphs(20));
    assert_keeps(&format!("<h1>Why?</h1><form>{question}{replies}<input></form>"), 3);

    let answers = "<div><p>kept0</p></div><div>Try <code>kept1</code></div><div>Clear your cookies, kept2.</div>";
    assert_keeps(&format!("<h1>Why?</h1><div>{}</div><div><h2>kept3</h2>{answers}</div>", paragraphs(20)), 4);
    let beside = "<div id=comments><div><a href=/u/bo>Bo Smith</a><p>Use kept0.</p></div></div>";
    assert_keeps(&format!("<main><h1>Why?</h1>{}</main>{beside}", paragraphs(20)), 1);
}

#[test]
fn a_manual_keeps_its_short_parts_and_its_repeats() {
    let after = "<h2>kept0</h2><ul><li>kept1</ul><dl><dt>kept2<dd>kept3</dl><table><tr><td>kept4<td><a href=/a>kept5</a><tr><td>1<td>2</table>";
    assert_keeps(&format!("<main><h1>Kiln</h1><div>{}</div>{after}<aside>kept6</aside></main>", paragraphs(20)), 7);
    assert_eq!(markdown(&format!("<h2>A</h2>{0}<h2>B</h2>{0}", paragraphs(10))).matches("Shelf 9").count(), 2);
}

#[test]
fn on_a_listing_the_links_are_the_content() {
    assert_keeps(&format!("<h1>Stories</h1>{}{}", paragraphs(1), cards("kept")), 4);
    let chapters: String = (0..60).map(|n| format!("<li><a href=/c{n}>The chapter on kept{n}</a>")).collect();
    assert_keeps(&format!("<h1>Manual</h1><div>{}</div><ul>{chapters}</ul>", paragraphs(10)), 60);
    assert_eq!(markdown("<a href=/c><p>New<h3>Card</h3></a>"), "New\n\n### [Card](https://a.test/c)");
}
