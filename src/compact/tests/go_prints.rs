//! What a failing Go test prints stays, although it looks like the runner's own noise.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::testing::seeded;

const PRINTS: &[&str] = &[
    "go: downloading example.com/tax v1.2.0",
    "=== RUN   TestInner\n--- PASS: TestInner (0.00s)",
    "=== RUN   TestInner\n=== PAUSE TestInner\n=== CONT  TestInner\n--- PASS: TestInner (0.00s)",
    "=== RUN   TestPay\n--- PASS: TestPay (0.00s)",
    "PASS\nok  \texample.com/inner\t0.1s",
    "?   \texample.com/inner\t[no test files]",
];
/// `@` stands for what is printed.
const FAILURES: &[&str] = &[
    "=== RUN   TestPay\n@\n--- FAIL: TestPay (0.00s)",
    "=== RUN   TestPay\n=== RUN   TestPay/quiet\n=== RUN   TestPay/card\n@\n--- FAIL: TestPay (0.00s)\n    \
     --- PASS: TestPay/quiet (0.00s)\n    --- FAIL: TestPay/card (0.00s)",
    "=== RUN   TestPay\n=== PAUSE TestPay\n=== RUN   TestQuiet\n=== PAUSE TestQuiet\n=== CONT  TestQuiet\n\
     === CONT  TestPay\n--- PASS: TestQuiet (0.00s)\n@\n--- FAIL: TestPay (0.00s)",
    "=== RUN   TestPay\n@\nno line break--- FAIL: TestPay (0.00s)",
];

fn among_passes(failure: &str) -> String {
    let passes = lines(30, |n| format!("=== RUN   TestQuiet{0}\n--- PASS: TestQuiet{0} (0.00s)", word(n)));
    format!("=== RUN   TestPay\n--- PASS: TestPay (0.00s)\n{passes}{failure}\nFAIL\nFAIL\tshop\t0.1s\n")
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn it_stays_whole_and_the_passes_go(failure in select(FAILURES), mut prints in vec(select(PRINTS), 1..5)) {
        prints.dedup();
        let printed = prints.join("\n");
        let text = run("go test -v ./...", &among_passes(&failure.replace('@', &printed)));
        prop_assert!(text.contains(&format!("{printed}\n")), "{}", text);
        prop_assert!(!text.to_lowercase().contains("quiet"), "{}", text);
    }
}

#[test]
fn so_does_what_an_example_printed_and_a_test_that_exited() {
    for printed in
        ["--- FAIL: ExamplePay (0.00s)\ngot:\nPASS\nwant:\nPASS\npaid", "=== RUN   TestExits\nPASS\nexit status 1"]
    {
        assert_has(&run("go test -v", &among_passes(printed)), &[printed, "history_get"]);
    }
}
