//! Numbers as people read them.

/// Such as `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Such as `1 row` or `2,000 rows`.
pub(crate) fn counted(number: u64, noun: &str) -> String {
    counted_as(number, noun, &format!("{noun}s"))
}

/// The same where the plural is more than an `s`.
pub(crate) fn counted_as(number: u64, one: &str, many: &str) -> String {
    format!("{} {}", grouped(number), if number == 1 { one } else { many })
}

/// Such as `12.3M`.
pub(crate) fn compact(number: f64) -> String {
    let (scaled, unit) = match number {
        999_500_000.0.. => (number / 1e9, "B"),
        999_500.0.. => (number / 1e6, "M"),
        999.5.. => (number / 1e3, "k"),
        _ => return format!("{number:.0}"),
    };
    let digits = format!("{scaled:.*}", usize::from(scaled < 99.95));
    format!("{}{unit}", digits.trim_end_matches(".0"))
}

/// A share above zero is never shown as 0%, nor one below the whole as 100%.
pub(crate) fn percent(part: u64, whole: u64) -> String {
    match 100.0 * part as f64 / whole as f64 {
        _ if whole == 0 => "–".into(),
        ..0.05 if part > 0 => "<0.1%".into(),
        99.95.. if part < whole => ">99.9%".into(),
        share => format!("{share:.1}%"),
    }
}

/// The outcomes that occurred, each with its share of the `whole`. A failed call is in no share.
pub(crate) fn with_shares<'a>(
    counts: &[(&'a str, u64)],
    whole: u64,
) -> impl Iterator<Item = (&'a str, u64, String)> {
    let failed = counts.iter().find(|(name, _)| *name == "failed").map_or(0, |it| it.1);
    counts.iter().filter(|(_, count)| *count > 0).map(move |&(name, count)| {
        (name, count, if name == "failed" { "–".into() } else { percent(count, whole - failed) })
    })
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!([0, 999, 1_234_567].map(grouped), ["0", "999", "1,234,567"]);
        assert_eq!(
            [12.0, 1000.0, 999_999.0, 12_340_000.0].map(compact),
            ["12", "1k", "1M", "12.3M"]
        );
        let shares = [(0, 0), (1, 9999), (9998, 9999), (1, 3)].map(|(a, b)| percent(a, b));
        assert_eq!(shares, ["–", "<0.1%", ">99.9%", "33.3%"]);
    }
}
