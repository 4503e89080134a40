use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::shell::{Command, Kind, Outcome};
use crate::testing::seeded;

const PLAIN: &[&str] =
    &["cat a/AGENTS.md", "sed -n 2,9p a", "pytest -k x a.py", "rg -n x src", "git diff", "cargo test", "jq . a.json"];
const WRAPPERS: &[&str] =
    &["timeout 5", "sudo -u me", "env A=1", "nice -n 5", "command", "uv run", "npx -y", "/usr/bin/time", "stdbuf -oL"];
const PIECES: &str = "cat cd bash -c sudo rtk read npx @ pytest go make - -- -m = a é 编 ' \" \\ ` $( ( ) { } [[ ]] | \
    && || & ; > < << <<< 2>&1 EOF \n for in do done if then fi ! # docker exec ssh PI_STOW_RAW=1";

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn wrappers_change_no_answer(plain in select(PLAIN), wrappers in vec(select(WRAPPERS), 0..4), quoted: bool) {
        let wrapped = format!("{} {plain}", wrappers.join(" "));
        let wrapped = Command::parse(&if quoted { format!("bash -c '{wrapped}'") } else { wrapped });
        let plain = Command::parse(plain);
        prop_assert_eq!(wrapped.kind(), plain.kind());
        prop_assert_eq!(wrapped.accesses("/p", &Outcome::UNKNOWN), plain.accesses("/p", &Outcome::UNKNOWN));
        prop_assert_eq!(wrapped.prints_instructions("/p"), plain.prints_instructions("/p"));
        prop_assert_eq!(wrapped.runs("/p"), plain.runs("/p"));
    }

    #[test]
    fn data_stays_data_beside_anything(others in vec(select(PLAIN), 0..4), joint in select(&["; ", " && ", "\n"][..])) {
        let command = [others.as_slice(), &["cat a"], others.as_slice()].concat().join(joint);
        prop_assert!(Command::parse(&command).kind().is_data());
    }

    #[test]
    fn any_text_gets_answers(pieces in vec(select(PIECES.split(' ').collect::<Vec<_>>()), 0..24), spaced: bool) {
        let text = pieces.join(if spaced { " " } else { "" });
        let command = Command::parse(&text);
        prop_assert!(command.kind() != Kind::Raw || text.contains("PI_STOW_RAW"));
        prop_assert!(!command.prints_instructions("/p"));
        prop_assert!(command.accesses("/p", &Outcome::UNKNOWN).iter().all(|(path, _)| path.starts_with('/')));
        prop_assert!(command.runs("/p").iter().all(|run| run.covers(run)));
    }
}
