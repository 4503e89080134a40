//! Finds the rows that stand out in one column of similar log lines or JSON records.

/// A column with more values than this holds ids or measurements, not categories.
const MOST_CATEGORIES: usize = 12;
/// With this few, each gets an example.
const FEW_CATEGORIES: usize = 4;
/// A value is rare if at most one row in this many has it.
const RARITY: usize = 20;
/// More rows with one oddity are a pattern, of which a few examples do.
const ROWS_PER_FINDING: usize = 5;
const RARE_EXAMPLES: usize = 3;
/// A column whose words outnumber its numbers by more than this is no longer read for numbers.
const MOST_MISSING: usize = 50;
/// A number, or its change from the row before, stands out at this many times the mean of the others.
const SPIKE: f64 = 10.0;

struct Category<'a> {
    value: &'a str,
    count: usize,
    first_rows: Vec<usize>,
}

/// What is known of one column's values, in memory that does not grow with its rows.
#[derive(Default)]
pub struct Column<'a> {
    count: usize,
    categories: Vec<Category<'a>>,
    has_many_values: bool,
    non_numbers: usize,
    numbers: Sizes,
    /// A fall is no spike, but it is a large change.
    changes: Sizes,
    pub trend: Trend,
    negative_rows: Vec<usize>,
}

impl<'a> Column<'a> {
    pub fn add(&mut self, value: &'a str, row: usize) {
        self.count += 1;
        if !self.has_many_values {
            match self.categories.iter_mut().find(|category| category.value == value) {
                Some(category) => {
                    category.count += 1;
                    category.first_rows.extend((category.first_rows.len() < ROWS_PER_FINDING).then_some(row));
                }
                None => self.categories.push(Category { value, count: 1, first_rows: vec![row] }),
            }
            self.has_many_values = self.categories.len() > MOST_CATEGORIES;
        }
        if self.non_numbers > self.numbers.count + MOST_MISSING {
            return;
        }
        let Some(number) = number_in(value.strip_suffix('%').unwrap_or(value)) else {
            self.non_numbers += 1;
            return;
        };
        self.numbers.add(number, row);
        if let Some(previous) = self.trend.add(number, row) {
            self.changes.add((number - previous).abs(), row);
        }
        self.negative_rows.extend((number < 0.0 && self.negative_rows.len() <= ROWS_PER_FINDING).then_some(row));
    }

    /// The rows worth showing, the rarest first.
    pub fn unusual(&self) -> Vec<usize> {
        let mut rows = Vec::new();
        if !self.has_many_values && self.count >= 3 * self.categories.len() {
            let mut categories: Vec<&Category> = self.categories.iter().collect();
            categories.sort_by_key(|category| category.count);
            for Category { value, count, first_rows } in categories {
                let is_http_error = value.len() == 3 && value.starts_with(['4', '5']);
                if *count <= ROWS_PER_FINDING && count * RARITY <= self.count {
                    rows.extend(first_rows);
                } else if count * RARITY <= self.count {
                    // One example would pass for the only one.
                    rows.extend(&first_rows[..RARE_EXAMPLES]);
                } else if self.categories.len() <= FEW_CATEGORIES || is_http_error {
                    rows.push(first_rows[0]);
                }
            }
        }
        if self.non_numbers == 0 && self.count >= RARITY {
            rows.extend(self.numbers.spikes(0.1));
            rows.extend(self.negative_rows.iter().filter(|_| self.negative_rows.len() <= ROWS_PER_FINDING));
            rows.extend(self.changes.spikes(0.0));
        }
        rows
    }
}

/// How a column's numbers run.
#[derive(Default)]
pub struct Trend {
    previous: Option<f64>,
    rises: usize,
    falls: usize,
    least: Option<(f64, usize)>,
    most: Option<(f64, usize)>,
}

impl Trend {
    /// Returns the number before.
    fn add(&mut self, number: f64, row: usize) -> Option<f64> {
        self.rises += usize::from(self.previous.is_some_and(|previous| number > previous));
        self.falls += usize::from(self.previous.is_some_and(|previous| number < previous));
        self.least = self.least.filter(|&(least, _)| least <= number).or(Some((number, row)));
        self.most = self.most.filter(|&(most, _)| most >= number).or(Some((number, row)));
        self.previous.replace(number)
    }

    pub fn only_falls(&self) -> bool {
        self.falls >= 5 && self.rises == 0
    }

    /// A loss or a score, as opposed to a count or an id.
    pub fn is_measure(&self) -> bool {
        self.least.iter().chain(&self.most).any(|(number, _)| number.fract() != 0.0)
    }

    /// The best and the worst row are often the question.
    pub fn extremes(&self) -> Vec<usize> {
        self.most.into_iter().chain(self.least).map(|(_, row)| row).collect()
    }
}

#[derive(Default)]
struct Sizes {
    count: usize,
    sum: f64,
    /// The largest numbers and their rows, largest first.
    largest: Vec<(f64, usize)>,
}

impl Sizes {
    fn add(&mut self, number: f64, row: usize) {
        self.count += 1;
        self.sum += number.abs();
        if self.largest.get(ROWS_PER_FINDING - 1).is_none_or(|&(least, _)| number > least) {
            self.largest.insert(self.largest.partition_point(|&(other, _)| other >= number), (number, row));
            self.largest.truncate(ROWS_PER_FINDING);
        }
    }

    fn spikes(&self, least_mean: f64) -> impl Iterator<Item = usize> {
        let others = self.sum - self.largest.iter().map(|(number, _)| number).sum::<f64>();
        let mean = (others / (self.count - self.largest.len()).max(1) as f64).max(least_mean);
        self.largest.iter().filter(move |(number, _)| *number > SPIKE * mean).map(|&(_, row)| row)
    }
}

/// One row from each finding in turn, the smallest findings first, so that none crowds out another.
pub fn in_turn(mut findings: Vec<Vec<usize>>, most: usize) -> Vec<usize> {
    findings.sort_by_key(Vec::len);
    let mut rows = Vec::new();
    for row in (0..most).flat_map(|turn| findings.iter().filter_map(move |finding| finding.get(turn))) {
        if rows.len() < most && !rows.contains(row) {
            rows.push(*row);
        }
    }
    rows
}

/// A number with an optional unit. Most are small integers, which parse several times faster.
pub fn number_in(value: &str) -> Option<f64> {
    let digits = &value[..=value.bytes().rposition(|byte| !b"mskKMB".contains(&byte))?];
    digits.parse::<u32>().map(f64::from).or_else(|_| digits.parse()).ok().filter(|number| number.is_finite())
}
