use proptest::prelude::*;

use super::*;

const STAR: &str =
    "name = \"Star\"\nvalues = \"1..5\"\n\n[[lines]]\nsum = 8\ncells = [\"a b e\", \"c d e\"]\n";

fn key(text: &str) -> String {
    Problem::from_figure(text).unwrap().key()
}

#[test]
fn layout_names_and_the_order_of_lines_make_no_other_figure() {
    for text in [
        STAR.replace('\n', "\r\n"),
        STAR.replace('\n', "\r"),
        STAR.replace(' ', "\u{a0}"),
        format!("\u{feff}My figure, second try\n\n# a comment\n{STAR}"),
        STAR.replace("Star", "Another").replace("\"1..5\"", "[5, 4, 3, 2, 1]"),
        "[[lines]]\nsum = 8\ncells = ['e, d, c']\n[[lines]]\ncells = ['b a e']\nsum = 8".into(),
    ] {
        assert_eq!(key(&text), key(STAR), "{text:?}");
    }
    for (old, new) in [
        ("sum = 8", ""),
        ("1..5", "2..6"),
        ("a b e", "a b c"),
        ("values", "symmetries = 2\nvalues"),
    ] {
        assert_ne!(key(&STAR.replace(old, new)), key(STAR), "{new}");
    }
}

#[test]
fn a_wrong_file_gets_its_line_and_its_cause() {
    let many: Vec<_> = (0..257).map(|cell| format!("c{cell}")).collect();
    for (old, new, line, cause) in [
        ("values", "valeus", 2, "unknown key `valeus`"),
        ("sum", "total", 5, "unknown key `total`"),
        ("1..5", "1..4, 4", 2, "4 is repeated"),
        ("1..5", "1..257", 2, "limit of 256"),
        ("1..5", "1..4", 2, "4 values for 5 cells"),
        ("1..5", "5..1", 2, "rising range"),
        ("1..5", "1..4 1000001", 2, "limit"),
        ("1..5", "-9223372036854775808..9223372036854775807", 2, "limit"),
        ("\"1..5\"", "[1, 2, 3, 4, 5.5]", 2, "whole number"),
        ("c d e", "c d e d", 6, "`d` stands twice"),
        ("c d e", &many.join(" "), 6, "256 cells"),
        ("\"Star\"", "“Star”", 1, "straight quotes"),
        ("values", "symmetries = 0\nvalues", 2, "1 or more"),
        ("values", "symmetries = 'many'\nvalues", 2, "1 or more"),
        ("values", "symmetries = 9223372036854775808\nvalues", 2, "in quotes"),
        ("values", "symmetries = 291948240981196800000\nvalues", 2, "in quotes"),
        ("values", &format!("symmetries = {}\nvalues", "9".repeat(60)), 2, "in quotes"),
        ("values", "class = 'magic'\nvalues", 2, "needs an order"),
        ("values", "class = 'bimagic'\norder = 3\nvalues", 2, "no class"),
        ("values = \"1..5\"", "class = 'magic'\norder = 17", 3, "1 to 16"),
        ("values = \"1..5\"", "class = 'magic'\norder = 3", 7, "r1c1 to r3c3"),
        ("e\"]\n", "e\"]\n[given]\na = 9", 8, "not among the values"),
        ("e\"]\n", "e\"]\n[given]\na = 1\nb = 1", 9, "given twice"),
    ] {
        let message = Problem::from_figure(&STAR.replace(old, new)).unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("line {line}:")) && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn a_mistyped_key_is_not_taken_for_a_title() {
    for line in [
        "Symmetries: 12",
        "symmetries 12",
        "Symetries : 12",
        "Symmetry - 12",
        "VALUES: 1..4, 9",
        "Order 5",
        "Name: My star",
    ] {
        let message =
            Problem::from_figure(&format!("A star\n{line}\n{STAR}")).unwrap_err().to_string();
        assert!(
            message.starts_with("line 2") && message.contains("looks like the key"),
            "{message}"
        );
    }
    for title in
        ["Order 5 magic squares", "Values of my star", "Summary: a star", "Symmetries", "Star: 12"]
    {
        assert_eq!(key(&format!("{title}\n{STAR}")), key(STAR), "{title}");
    }
}

#[test]
fn symmetries_of_any_size_are_kept_whole_and_read_back() {
    for digits in [i64::MAX.to_string(), u64::MAX.to_string(), "7".repeat(60)] {
        let problem = Problem::from_figure(&format!("symmetries = '{digits}'\n{STAR}")).unwrap();
        assert_eq!(problem.symmetries_in_digits(), digits);
        assert_eq!(problem.symmetries(), digits.parse().unwrap_or(u64::MAX));
        assert_eq!(Problem::from_figure(&problem.as_figure().unwrap().to_text()), Ok(problem));
    }
    assert_eq!(key(&format!("symmetries = '2'\n{STAR}")), key(&format!("symmetries = 2\n{STAR}")));
}

proptest! {
    #![proptest_config(crate::testing::seeded(crate::testing::fuzz_cases(3000)))]

    /// A run directory holds the figure as this text, so it must read back as the same figure.
    #[test]
    fn an_edited_file_is_refused_by_line_or_reads_back_as_it_is_stored(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3usize, "[a-e0-9 \"'\\\\,.=#\\[\\]\n\té\u{7f}-]{0,3}|\n\\[given\\]\n(a|'x y'|\"\") = [0-9]\n"), 0..4),
    ) {
        let mut text: Vec<char> = STAR.chars().collect();
        for (place, deleted, inserted) in edits {
            let start = place.index(text.len() + 1);
            text.splice(start..text.len().min(start + deleted), inserted.chars());
        }
        match Figure::parse(&String::from_iter(text)) {
            Ok(figure) => {
                let stored = Figure::parse(&figure.to_text()).unwrap();
                prop_assert_eq!((stored.name.get(), &stored), (figure.name.get(), &figure));
            }
            Err(message) => prop_assert!(message.starts_with("line ")),
        }
    }
}
