//! One file for each command. It turns flags into a builder, runs it, and prints the result.

pub(super) mod cells;
pub(super) mod compare;
pub(super) mod construct;
pub(super) mod count;
pub(super) mod estimate;
pub(super) mod manual;
pub(super) mod replay;
pub(super) mod report;
pub(super) mod sample;
pub(super) mod selftest;
pub(super) mod shares;
pub(super) mod status;
pub(super) mod verify;
