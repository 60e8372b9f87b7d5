use proptest::prelude::*;

use super::*;
use crate::testing::is_magic;

const LO_SHU: [i64; 9] = [8, 1, 6, 3, 5, 7, 4, 9, 2];

fn square(cells: &[i64]) -> Square {
    Square::from_cells(cells.into()).unwrap()
}

fn faults(cells: &[i64]) -> Vec<String> {
    square(cells).verify().faults.iter().map(Fault::to_string).collect()
}

#[test]
fn every_rule_and_every_order_gives_a_magic_square() {
    for order in (1..=101).filter(|&order| order != 2) {
        let by_rule = Rule::all().filter_map(|rule| Square::siamese(order, rule).ok());
        let squares: Vec<_> = by_rule.chain(Square::construct(order)).collect();
        assert_eq!(squares.len(), if order % 2 == 1 { 9 } else { 1 });
        for square in squares {
            assert!(is_magic(&square.cells, true) && square.cells.contains(&1), "order {order}");
            let verdict = square.verify();
            assert!(verdict.magic && verdict.normal && verdict.faults.is_empty());
        }
    }
    for order in [0, 2, Square::MAX_ORDER + 1, usize::MAX] {
        assert!(Square::construct(order).is_err());
    }
}

#[test]
fn the_eight_rules_give_the_eight_squares_of_order_3() {
    for (rule, digits) in [
        ("top up left down", "618753294"),
        ("top up right down", "816357492"),
        ("bottom down left up", "294753618"),
        ("bottom down right up", "492357816"),
        ("left left up right", "672159834"),
        ("left left down right", "834159672"),
        ("right right up left", "276951438"),
        ("right right down left", "438951276"),
    ] {
        let initials: String = rule.split(' ').map(|word| word[..1].to_uppercase()).collect();
        assert_eq!(initials.parse::<Rule>().unwrap().to_string(), rule);
        let square = Square::siamese(3, rule.parse().unwrap()).unwrap();
        assert_eq!(square.to_string().replace([' ', '\n'], ""), digits);
    }
    let square =
        Square::siamese(13, "Start top, move up and left, else down".parse().unwrap()).unwrap();
    assert_eq!(square.cells[..13], [91, 76, 61, 46, 31, 16, 1, 168, 153, 138, 123, 108, 93]);
}

#[test]
fn an_impossible_rule_names_the_word_at_fault() {
    for (rule, fault) in [
        ("top down left down", "word 2, `down`"),
        ("top up down down", "word 3, `down`"),
        ("top up left up", "word 4, `up`"),
        ("top up sideways down", "`sideways`"),
        ("txld", "`x`"),
        ("top up", "2 words"),
    ] {
        let message = rule.parse::<Rule>().unwrap_err().to_string();
        assert!(message.contains(fault) && message.lines().count() == 9, "{message}");
    }
}

#[test]
fn properties_are_told_apart() {
    let properties = |cells: &[i64]| {
        let v = square(cells).verify();
        [v.magic, v.semi_magic, v.normal, v.associative, v.pandiagonal].map(u8::from)
    };
    assert_eq!(properties(&LO_SHU), [1, 1, 1, 1, 0]);
    assert_eq!(properties(&LO_SHU.map(|value| value - 2)), [1, 1, 1, 1, 0]);
    assert_eq!(properties(&LO_SHU.map(|value| value * 2)), [1, 1, 0, 1, 0]);
    assert_eq!(properties(&[3, 5, 7, 8, 1, 6, 4, 9, 2]), [0, 1, 1, 0, 0]);
    assert_eq!(
        properties(&[7, 12, 1, 14, 2, 13, 8, 11, 16, 3, 10, 5, 9, 6, 15, 4]),
        [1, 1, 1, 0, 1]
    );
    assert_eq!(
        square(&LO_SHU.map(|value| i64::MAX - value)).verify().sum,
        3 * i128::from(i64::MAX) - 15
    );
}

#[test]
fn faults_are_named() {
    let expected = [
        "row 1 sums to 22, not 15",
        "column 2 sums to 22, not 15",
        "8 is repeated: it stands 2 times",
        "1 is missing",
    ];
    assert_eq!(faults(&[8, 8, 6, 3, 5, 7, 4, 9, 2]), expected);
    assert_eq!(
        faults(&[3, 5, 7, 8, 1, 6, 4, 9, 2]),
        ["the main diagonal sums to 6, not 15", "the anti-diagonal sums to 12, not 15"]
    );
    assert_eq!(faults(&[i64::MIN, i64::MAX, 0, 1]).last().unwrap(), "2 and 3 are missing");
}

#[test]
fn a_square_reads_the_same_however_it_is_laid_out() {
    for text in [
        "8 1 6\n3 5 7\n4 9 2",
        "8,1,6,\r\n3,5,7,\r\n4,9,2,\r\n,,,\r\n",
        "8;1;6\r3;5;7\r4;9;2",
        "8\t1\t6\n\n3\t5\t7\n\n4\t9\t2\n",
        "\"8\",\"1\",\"6\"\n3.0,5.0,7.0\n+4,9,2",
        "8 1 6 3 5 7 4 9 2",
        "3\n8 1 6\n3 5 7\n4 9 2",
        "Magic square of order 3 (Lo Shu, 650 BC)\n\n8 1 6 # top\n3 5 7\n4 9 2\nThe sum is 15.",
        "3 x 3 magic square\n8 1 6\n3 5 7\n4 9 2",
        "[[8,1,6],[3,5,7],[4,9,2]]",
        "{{8, 1, 6}, {3, 5, 7}, {4, 9, 2}}",
        "array([[8, 1, 6],\n       [3, 5, 7],\n       [4, 9, 2]], dtype=int64)",
        "M = [8 1 6; 3 5 7; 4 9 2];",
        "[8, 1, 6]\n[3, 5, 7]\n[4, 9, 2]",
        "{\"order\":3,\"square\":[[8,1,6],[3,5,7],[4,9,2]]}",
        "{\n\"square\": [\n[\n8,\n1,\n6\n],\n[3,5,7],[4,9,2]\n],\n\"order\": 3\n}",
        "| a | b | c |\n|---|:-:|---|\n| 8 | 1 | 6 |\n| 3 | **5** | 7 |\n| 4 | 9 | 2 |",
        "| 8 | 1 | 6 |\n|---|---|---|\n| 3 | 5 | 7 |\n| 4 | 9 | 2 |",
    ] {
        assert_eq!(Square::parse_all(text), Ok(vec![square(&LO_SHU)]), "{text:?}");
    }
    assert_eq!(Square::parse_all("−1 –2\n-3 4"), Ok(vec![square(&[-1, -2, -3, 4])]));
}

#[test]
fn rows_of_nine_are_one_square_or_nine() {
    let orders =
        |text: &str| Square::parse_all(text).unwrap().iter().map(Square::order).collect::<Vec<_>>();
    assert_eq!(orders(&"8 1 6 3 5 7 4 9 2\n".repeat(9)), [3; 9]);
    assert_eq!(orders(&"1 2 3 4 5 6 7 8 9\n".repeat(2)), [3; 2]);
    assert_eq!(orders(&Square::construct(9).unwrap().to_string()), [9]);
    let all = [1, 3, 3, 4, 16].map(|order| Square::construct(order).unwrap().to_string());
    assert_eq!(orders(&all.join("\n\n")), [1, 3, 3, 4, 16]);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_line() {
    for (text, line, cause) in [
        ("8 1 6\n3 5\n4 9 2", 2, "has 2 numbers"),
        ("8 1 6\n3 5 7\n4 9 2 1", 3, "has 4 numbers"),
        ("8 1 6\n3 5 7\n4", 3, "has 1 number"),
        ("8 1 6\n3 5 7", 2, "2 rows"),
        ("8 1 6\n3 five 7\n4 9 2", 2, "`five`"),
        ("x 1 6\n3 5 7\n4 9 2", 1, "`x`"),
        ("8 1 6\na b c\n4 9 2", 2, "words"),
        ("8 1 6\n3 5.5 7\n4 9 2", 2, "whole number"),
        ("8 1 6\n3 5 7\n4 9 99999999999999999999", 3, "too large"),
        ("[[8,1,6],\n[3,null,7],[4,9,2]]", 2, "`null`"),
        ("[[8,1,6],\n3,[5,7]]", 2, "outside"),
        ("\n[[8,1,6]", 2, "never closed"),
        ("a title\n\n", 2, "no square"),
        ("", 1, "no square"),
    ] {
        let message = Square::parse_all(text).unwrap_err().to_string();
        assert!(
            message.contains(&format!("line {line}")) && message.contains(cause),
            "{text:?}: {message}"
        );
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(1000))]

    #[test]
    fn swapping_two_cells_is_always_caught(order in 3..20usize, a: prop::sample::Index, b: prop::sample::Index) {
        let mut square = Square::construct(order).unwrap();
        let (a, b) = (a.index(order * order), b.index(order * order));
        prop_assume!(a != b);
        square.cells.swap(a, b);
        let verdict = square.verify();
        prop_assert!(!verdict.magic && !verdict.semi_magic && verdict.normal && verdict.faults.len() >= 2);
    }

    #[test]
    fn any_square_reads_back_as_it_prints(cells in (1..12usize).prop_flat_map(|n| prop::collection::vec(any::<i64>(), n * n))) {
        let square = square(&cells);
        prop_assert_eq!(square.verify().magic, square.order == 1);
        prop_assert_eq!(Square::parse_all(&square.to_string()), Ok(vec![square]));
    }

    #[test]
    fn no_text_makes_it_panic(text in "([0-9]{1,2}|[-−\\[\\]{}(),:=\n\" #.eé]){0,30}") {
        let parsed = Square::parse_all(&text);
        prop_assert!(parsed.map_or_else(|e| e.to_string().contains("line"), |squares| !squares.is_empty()));
    }
}
