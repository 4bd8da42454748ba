//! Seeded chains of every declared operation, over views of every type, against the reference.

mod chain;
mod draw;

use wgpix::{Array, Engine, Result};

use self::chain::{Chain, chainable};
use crate::support::*;

/// The first seed, the number of seeds and the scale of each test below. A software driver takes
/// a second or two to compile a chain.
type Seeds = (u64, u32, usize);
const PLAIN: Seeds = (0, 100, 1);
const SOFTWARE: Seeds = (1 << 20, 15, 1);
const PROFILES: [Seeds; 2] = [(3 << 20, 15, 1), (4 << 20, 15, 1)];
const SPLIT: Seeds = (2 << 20, 20, 12);
const ON_THE_CPU: Seeds = (0, 3000, 1);
const SHARED_OUT: Seeds = (5 << 20, 150, 12);

fn chains((first, count, scale): Seeds) -> impl Iterator<Item = (u64, Chain)> {
    (first..first + u64::from(cases(count))).map(move |seed| (seed, Chain::new(seed, scale)))
}

/// A chain's steps, a line each.
fn steps(chain: &Chain) -> String {
    let mut log = String::new();
    chain.run(&REFERENCE, &mut log).unwrap_or_else(|error| panic!("the reference fails: {error}\n{log}"));
    log
}

fn failure(engine: &Engine, chain: &Chain) -> Option<String> {
    mismatch(engine, chain, &chain.run(&REFERENCE, &mut String::new()))
}

fn mismatch(engine: &Engine, chain: &Chain, expected: &Result<Array>) -> Option<String> {
    match (&chain.run(engine, &mut String::new()), expected) {
        (Ok(got), Ok(expected)) => difference(got, expected),
        (Err(error), _) | (_, Err(error)) => Some(error.to_string()),
    }
}

fn run(engines: &[&Engine], seeds: Seeds) {
    for (seed, chain) in chains(seeds) {
        let expected = chain.run(&REFERENCE, &mut String::new());
        if let Some((engine, first)) = engines.iter().find_map(|&own| Some((own, mismatch(own, &chain, &expected)?))) {
            let chain = chain.shrunk(|chain| failure(engine, chain).is_some());
            panic!("seed {seed}: {first}\nIt shrinks to\n{}{:?}", steps(&chain), failure(engine, &chain));
        }
    }
}

#[test]
fn chains_match_the_reference() {
    run(&[&GPU], PLAIN);
}

#[test]
fn chains_match_in_software_floats() {
    run(&[&PORTABLE], SOFTWARE);
}

#[test]
fn chains_match_on_other_kinds_of_gpu() {
    run(&[&FAST_MATH], PROFILES[0]);
    run(&[&BASIC], PROFILES[1]);
}

#[test]
fn chains_match_when_split_at_the_binding_limit() {
    run(&[&TINY], SPLIT);
}

#[test]
fn chains_match_on_the_cpu_with_each_instruction_set() {
    run(&CPUS.iter().collect::<Vec<_>>(), ON_THE_CPU);
}

#[test]
fn chains_match_on_the_cpu_in_blocks_and_on_threads() {
    run(&CPUS.iter().collect::<Vec<_>>(), SHARED_OUT);
}

#[test]
fn the_chains_reach_every_operation() {
    let all: Vec<_> = chains(PLAIN).map(|(_, chain)| chain).collect();
    let is_reached = |name: &str| all.iter().any(|chain| chain.has(name) && chain.runs(name));
    let missed: Vec<_> = chainable().map(|operation| operation.name).filter(|name| !is_reached(name)).collect();
    assert!(missed.is_empty(), "no chain has {missed:?}");
}

#[test]
fn a_failure_shrinks_to_its_cause() {
    let fails = |chain: &Chain| chain.shape.len() == 3 && chain.shape[1] >= 7 && chain.has("absdiff");
    let long = (0..).map(|seed| Chain::new(seed, 1)).find(|chain| chain.steps.len() > 2 && fails(chain)).unwrap();
    let short = long.shrunk(fails);
    assert_eq!((short.steps.len(), &short.shape[..]), (1, &[1, 7, 1][..]));
}
