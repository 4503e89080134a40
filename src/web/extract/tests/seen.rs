//! Text means what a reader sees: struck-out blocks, ruby and slots.

use super::*;

#[test]
fn what_is_struck_out_is_marked_on_every_line() {
    assert_converts(&[
        ("<del><p>a <b>b</b> c<p>d</p></del><ins><p>e</ins>", "~~a **b** c~~\n\n~~d~~\n\ne"),
        ("<s><h2>a</h2><ul><li>b<li><a href=/c>c</a></ul></s>", "## ~~a~~\n\n- ~~b~~\n- ~~[c](https://a.test/c)~~"),
        ("<p><del>a<br>b</del> c", "~~a~~\n~~b~~ c"),
        ("<p style='text-decoration: red line-through'>a<p role=deletion>b", "~~a~~\n\n~~b~~"),
        ("<p class=old>a<div class=old>b</div><style>p.old { text-decoration: line-through }</style>", "~~a~~\n\nb"),
        (
            "<table><tr><th>A<th>B<tr class=line-through><td>1<td>2<tr><td><s>3</s><td><s>4</s> 5</table>",
            "| A | B |\n|---|---|\n| ~~1~~ | ~~2~~ |\n| ~~3~~ | ~~4~~ 5 |",
        ),
        ("<dl><dt>fire(<del>old</del>)<dd>a</dl>", "**fire(~~old~~)**\n\n  a"),
        ("<del><pre><i>if</i> <i>a</i>:\n  b</pre></del>", "```\n~~if a:~~\n  ~~b~~\n```"),
        ("<pre>wait = <del>30</del><ins>60</ins></pre>", "```\nwait = ~~30~~60\n```"),
        ("<p><del><code>a</code></del> or <code>b <s>c</s></code>", "~~`a`~~ or `b ~~c~~`"),
    ]);
}

#[test]
fn a_reading_follows_its_whole_word_in_brackets() {
    assert_converts(&[
        ("<p><ruby>図書<rt>としょ</rt></ruby><ruby>館<rt>かん</rt></ruby>へ", "図書館(としょ かん)へ"),
        ("<p><ruby>漢<rp>(<rt>kan<rp>)</rp>字<rp>(<rt>ji<rp>)</ruby>", "漢字(kan ji)"),
        ("<h2><ruby><rb>東<rb>京<rt>とう<rt>きょう<rtc>Tokyo</ruby></h2>", "## 東京(とう きょう Tokyo)"),
        ("<p><b><ruby>町<rt>まち</ruby></b><ruby>駅<rt></ruby>", "**町(まち)**駅"),
        ("<pre><ruby>町<rt>まち</ruby></pre>", "```\n町(まち)\n```"),
    ]);
}

#[test]
fn a_slot_shows_what_fills_it() {
    let host = |shadow: &str, own: &str| format!("<x-a><template shadowrootmode=open>{shadow}</template>{own}</x-a>");
    assert_converts(&[
        (&host("<slot name=a>no</slot> b <slot></slot>", "c <i slot=a>a</i>d"), "a b c d"),
        (&host("<slot name=a>fallback</slot>", "<i slot=b>unseen</i>"), "fallback"),
        (&host("<slot></slot> b <slot>c</slot>", "a"), "a b c"),
        (&host(&host("a <slot></slot> c", "<slot name=x>no</slot>"), "<i slot=x>b</i>"), "a b c"),
        (&host("a <slot></slot>", &host("b <slot></slot>", "c")), "a b c"),
        ("<p><slot>a</slot><template><p>unseen</template>", "a"),
    ]);
}

proptest! {
    #![proptest_config(crate::testing::seeded(512))]

    #[test]
    fn every_word_of_a_struck_tangle_is_between_marks(
        tags in proptest::collection::vec(
            (select("p div span b code pre ul li dl dt dd h2 blockquote br a".split(' ').collect::<Vec<_>>()), any::<bool>()),
            1..25,
        ),
    ) {
        let pieces = tags.iter().map(|(tag, closes)| format!("<{}{tag} href=/x>old. ", if *closes { "/" } else { "" }));
        let text = markdown(&format!("<body><section class=line-through>{}</section>", pieces.collect::<String>()));
        for line in text.lines() {
            prop_assert!(line.matches("~~").count() % 2 == 0, "{text}");
            prop_assert!(line.split("~~").step_by(2).all(|unmarked| !unmarked.contains("old")), "{text}");
        }
    }
}
