use std::collections::BTreeSet;

use proptest::prelude::*;

use super::name::{FINISHED, FileId, FileKind};
use super::*;
use crate::stats::{Wide, Work};

fn workload() -> WorkloadName {
    "test-v1-anything".to_owned().try_into().unwrap()
}

fn problem() -> Problem {
    Problem::from_figure("name = 'é'\n[[lines]]\ncells = ['a b', 'c d']").unwrap()
}

fn record(seed: u64, trials: u64, value: Wide) -> Record {
    let tally = std::iter::repeat_n(value, trials as usize).collect();
    Record::new(&workload(), seed, Work { tally, ..Work::default() })
}

/// Two seeds, each with a milestone and a head.
fn sound_file() -> Vec<u8> {
    let records = [(1, 2), (1, 3), (2, 2), (2, 3)].map(|(seed, n)| record(seed, n, Wide::new(1.5)));
    let mut bytes = Vec::new();
    format::write(&mut bytes, &problem(), &[], &[], &records.each_ref()).unwrap();
    bytes
}

fn read(bytes: &[u8]) -> format::Contents {
    format::read(bytes).unwrap_or_else(|_| panic!("damage was taken for a newer format"))
}

#[test]
fn any_flipped_bit_is_noticed_and_loses_nothing() {
    let sound = sound_file();
    assert!(read(&sound).damage.is_none());
    for (place, bit) in (0..sound.len()).flat_map(|place| (0..8).map(move |bit| (place, bit))) {
        let mut bytes = sound.clone();
        bytes[place] ^= 1 << bit;
        let found = read(&bytes);
        // A flip that makes white space of the last line's end changes no meaning.
        assert!(found.damage.is_some() || bytes.trim_ascii_end() == sound.trim_ascii_end());
        assert!(found.header.is_some() && !found.is_newer, "{place}.{bit}");
        assert_eq!(found.records.len(), 4, "{place}.{bit}");
    }
}

#[test]
fn any_wrong_byte_costs_at_most_its_own_record_and_says_so() {
    let sound = sound_file();
    for (place, byte) in (0..sound.len()).flat_map(|place| [(place, 0), (place, b'\n')]) {
        let mut bytes = sound.clone();
        bytes[place] = byte;
        let found = read(&bytes);
        assert!(found.header.is_some() && found.records.len() >= 3, "{place}");
        let says_lost = found.damage.is_some_and(|damage| damage.contains("lost: 1 record"));
        assert_eq!(says_lost, found.records.len() == 3, "{place}");
        for each in &found.records {
            assert_eq!(each.work, record(each.seed, each.trials(), Wide::new(1.5)).work);
        }
    }
}

#[test]
fn a_file_cut_short_anywhere_is_noticed_and_keeps_its_whole_lines() {
    let sound = sound_file();
    for length in 0..sound.len() - 1 {
        let found = read(&sound[..length]);
        let whole_lines = sound[..=length].iter().filter(|&&byte| byte == b'\n').count();
        assert!(found.damage.is_some());
        assert_eq!(found.records.len(), whole_lines.saturating_sub(1));
    }
}

#[test]
fn a_line_overwritten_by_any_other_is_noticed() {
    let sound = sound_file();
    let lines: Vec<&[u8]> = sound.split_inclusive(|&byte| byte == b'\n').collect();
    for (target, source) in (0..6).flat_map(|target| (0..6).map(move |source| (target, source))) {
        let mut copy = lines.clone();
        copy[target] = lines[source];
        let found = read(&copy.concat());
        assert_eq!(
            found.damage.is_some(),
            lines[target] != lines[source],
            "{source} over {target}"
        );
        let says_lost = found.damage.is_some_and(|damage| damage.contains("lost:"));
        assert!(
            says_lost || target == source || !(1..5).contains(&target),
            "{source} over {target}"
        );
    }
}

#[test]
fn joined_files_are_sound_if_their_problem_is_the_same() {
    let twice = read(&sound_file().repeat(2));
    assert!(twice.damage.is_none() && twice.records.len() == 8);

    let (other, mut bytes) = (Problem::MAGIC_6, sound_file());
    format::write(&mut bytes, &other, &[], &[], &[&record(9, 1, Wide::new(1.0))]).unwrap();
    let joined = read(&bytes);
    assert!(joined.damage.unwrap().ends_with("before line 7") && joined.records.len() == 4);
    assert_eq!(joined.header.unwrap().problem, problem().key());
}

#[test]
fn a_flipped_bit_in_format_1_is_noticed() {
    let sound = include_bytes!(
        "../../tests/fixtures/format-1/magicount-1e40dd3798e80d37c8cafb8252485f54.jsonl"
    );
    assert!(read(sound).damage.is_none());
    // The format's number, the order, a sum, the checksum and the last line's end.
    for place in [10, 38, 300, sound.len() - 9, sound.len() - 1] {
        let mut bytes = sound.to_vec();
        bytes[place] ^= 2 << (place % 2 * 4);
        let found = read(&bytes);
        assert!(found.damage.is_some() && found.records.is_empty());
    }
}

#[test]
fn sums_with_millions_of_digits_read_back() {
    let (written, mut bytes) = (record(1, 3, Wide::scaled(1.1, 18_500_000)), Vec::new());
    format::write(&mut bytes, &problem(), &[], &[], &[&written]).unwrap();
    assert!(bytes.len() < 1000);
    assert_eq!(read(&bytes).records[0].work, written.work);
}

#[test]
fn contradictions_are_named_once_for_each_stream_with_both_files() {
    let directories = [1.0, 2.0].map(|value| {
        let directory = tempfile::tempdir().unwrap();
        let (mut store, seeds) =
            (Store::open(directory.path(), &[]).unwrap(), Vec::from_iter(0..20_000));
        store.begin(&problem(), &workload(), &seeds);
        store.add(seeds.iter().map(|&seed| record(seed, 1, Wide::new(value))));
        store.save().unwrap();
        directory
    });
    let paths = directories.each_ref().map(|directory| directory.path().to_owned());
    let merge = Merge::read(&paths, Detail::All).unwrap();
    assert_eq!(
        (merge.faults.len(), merge.stored_runs[&problem().key()].ledger.records().count()),
        (20_000, 0)
    );
    assert!(paths.iter().all(|path| {
        merge.faults[19_999].worded(<_>::default()).to_string().contains(path.to_str().unwrap())
    }));
}

proptest! {
    #![proptest_config(crate::testing::seeded(500))]

    #[test]
    fn a_name_never_hides_a_seed(first: u64, gaps in prop::collection::vec(0..40_000u64, 1..4)) {
        let seeds: BTreeSet<u64> = gaps.iter().map(|gap| first.saturating_add(2 * gap)).collect();
        let id = FileId::after(None, *seeds.first().unwrap()..=*seeds.last().unwrap());
        prop_assert_eq!(FileKind::of(Path::new(&id.file_name(FINISHED))), Some(FileKind::Finished(Some(id))));
        prop_assert!(seeds.iter().all(|&seed| id.may_hold_any(&[seed])));
        prop_assert!(seeds.len() > 1 || !id.may_hold_any(&[seeds.first().unwrap() ^ 1]));
    }
}
