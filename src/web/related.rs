//! Words that a question and a manual use for the same thing. A row holds synonyms or abbreviations in any manual,
//! never the wording of one question beside that of its answer.

use std::sync::LazyLock;

use crate::text::query::Query;
use crate::text::terms::term;

const GROUPS: &str = "
    delete remove drop erase discard clear
    create make build construct generate
    enable activate switch turn
    disable deactivate prevent stop suppress avoid
    ignore skip
    allow permit
    forbid deny reject refuse block
    start begin launch spawn
    stop terminate kill abort cancel exit
    run execute invoke
    continue resume restart proceed
    change modify update alter edit
    keep preserve retain remain
    save store persist
    get retrieve fetch obtain
    show display print output
    find search locate lookup
    check verify validate
    copy clone duplicate
    undo revert rollback restore recover
    join concatenate combine merge
    convert transform
    raise throw
    fail error failure
    need require
    ask prompt
    wait block
    delay defer postpone
    replace override overwrite substitute
    folder directory
    option flag setting parameter argument
    config configuration setting
    function method callback
    item element entry
    old previous earlier
    new newest latest recent
    max maximum limit most
    min minimum least
    size length large big
    fast quick speed performance efficient
    several multiple many
    same identical equal
    different differ distinct
    safe secure
    unsafe dangerous risk
    missing absent
    auth authentication login
    env environment
    repo repository
    db database
    doc documentation";

/// Each related word, and the place in the query of the term that it stands in for.
pub fn related_words(query: &Query) -> Vec<(&'static str, usize)> {
    static STEMMED: LazyLock<Vec<Vec<(&str, String)>>> = LazyLock::new(|| {
        GROUPS.lines().map(|group| group.split_whitespace().map(|word| (word, term(word))).collect()).collect()
    });
    let is_asked = |stem: &str| query.terms().iter().any(|asked| asked.text == stem);
    let mut related = Vec::new();
    for (index, asked) in query.terms().iter().enumerate() {
        let groups = STEMMED.iter().filter(|group| group.iter().any(|(_, stem)| *stem == asked.text));
        related.extend(groups.flatten().filter(|(_, stem)| !is_asked(stem)).map(|&(word, _)| (word, index)));
    }
    related
}
