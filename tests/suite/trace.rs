//! The trace that the command and `@fuse` run on: a program in a scope gives what it gives without one.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use fastrand::Rng;
use wgpix::{
    script::{self, Argument, Outcome, Scope, Tensor, Trace},
    *,
};

use crate::support::*;

/// Calls a function with its first arguments, and then some by name.
fn call(
    name: &str,
    mut arguments: Vec<Argument<Tensor>>,
    keywords: &[(&str, &Tensor)],
    scope: Option<&mut Scope>,
) -> Result<Tensor> {
    let operation = script::find(name).unwrap();
    let trace = arguments[0].arrays().next().unwrap().trace().clone();
    for parameter in operation.all_parameters().skip(arguments.len()) {
        let given = keywords.iter().find(|(keyword, _)| *keyword == parameter.name);
        arguments.push(given.map_or(Argument::None, |(_, tensor)| array(tensor)));
    }
    let Outcome::Array(tensor) = trace.call(operation, arguments, scope)? else { panic!("{name} is a query") };
    Ok(tensor)
}

fn array(tensor: &Tensor) -> Argument<Tensor> {
    Argument::Array(tensor.clone())
}

fn plus(tensor: &Tensor, number: f64, scope: &mut Scope) -> Tensor {
    call("add", vec![array(tensor), Argument::Number(number)], &[], Some(scope)).unwrap()
}

fn read(tensor: &Tensor) -> Result<Vec<u8>> {
    tensor.read()?.to_bytes()
}

/// A random program's variables, and everything that it has seen.
struct Program {
    rng: Rng,
    variables: Vec<Tensor>,
    scope: Option<Scope>,
    seen: Vec<Result<Vec<u8>>>,
}

impl Program {
    fn run(engine: &Engine, seed: u64, statements: usize, scope: Option<Scope>) -> Vec<Result<Vec<u8>>> {
        let (trace, mut rng) = (Trace::new(engine.clone()), Rng::with_seed(seed));
        let variables = (0..6).map(|_| trace.hold(random(engine, &mut rng, DType::U8, &[4, 4]))).collect();
        let mut program = Self { rng, variables, scope, seen: Vec::new() };
        for _ in 0..statements {
            let outcome = program.statement();
            program.seen.push(outcome.map(|()| Vec::new()));
        }
        if let Some(scope) = program.scope.filter(|_| seed.is_multiple_of(2)) {
            scope.finish().unwrap();
        }
        program.seen.extend(program.variables.iter().map(read));
        program.seen
    }

    /// A variable, or at times a part of one.
    fn any(&mut self) -> Tensor {
        let variable = &self.variables[self.rng.usize(..self.variables.len())];
        let slices: [&[Slice]; 7] = [s![], s![], s![], s![..], s![..;-1], s![1], s![.., ..1]];
        variable.slice(pick(&mut self.rng, &slices)).unwrap_or(variable.clone())
    }

    fn statement(&mut self) -> Result<()> {
        let (a, b, other) = (self.any(), self.any(), self.any());
        let (target, number) = (self.rng.usize(..self.variables.len()), Argument::Number(self.rng.u8(..).into()));
        let keywords: &[_] = match self.rng.u8(..8) {
            0 => &[("out", &other)],
            1 => &[("out", &a)],
            2 => &[("mask", &b), ("out", &other)],
            3 => &[("mask", &other)],
            _ => &[],
        };
        let scope = self.scope.as_mut();
        let axes = |axes: &[isize]| Argument::Integers(axes.to_vec());
        let (name, second) = match self.rng.u8(..14) {
            0 => return a.trace().assign(&a, array(&b), scope),
            1 => return a.trace().assign(&a, number, scope),
            2 => {
                self.seen.push(read(&a));
                return Ok(());
            }
            3 if self.rng.u8(..30) == 0 => {
                let mut scope = scope;
                let next = |x: Tensor, _| call("bitwise_xor", vec![array(&x), array(&b)], &[], scope.as_deref_mut());
                self.variables[target] = (0..151).try_fold(a, next)?;
                return Ok(());
            }
            4 => ("permute", axes(&[1, 0])),
            5 => ("reshape", axes(pick(&mut self.rng, &[&[4, -1][..], &[4, 4], &[2, 8], &[4, 4]]))),
            6 => ("broadcast", axes(&[4, 4])),
            7 => ("max", axes(&[0])),
            8 => ("absdiff", number),
            9 => ("absdiff", array(&b)),
            _ => ("bitwise_xor", array(&b)),
        };
        let result = call(name, vec![array(&a), second], keywords, scope)?;
        // Other shapes would soon leave no statement that works.
        if result.shape() == [4, 4] {
            self.variables[target] = result;
        } else {
            self.seen.push(read(&result));
        }
        Ok(())
    }
}

fn check_programs(engine: &Engine, count: u32, statements: usize, is_fused: bool) {
    let (mut errors, mut total) = (0, 0);
    for seed in 0..u64::from(cases(count)) {
        let eager = Program::run(&REFERENCE, seed, statements, None);
        let late = Program::run(engine, seed, statements, is_fused.then(Scope::default));
        assert_eq!(late.len(), eager.len(), "seed {seed}");
        for (index, (late, eager)) in late.iter().zip(&eager).enumerate() {
            assert_eq!(late, eager, "seed {seed}, observation {index}");
        }
        (errors, total) = (errors + eager.iter().filter(|seen| seen.is_err()).count(), total + eager.len());
    }
    assert!(errors > 0 && errors < total / 3, "{errors} of {total} statements failed");
}

#[test]
fn random_programs_give_their_eager_values_and_errors() {
    check_programs(&REFERENCE, 1500, 60, true);
}

/// So many alike statements find each other's memos, with other arrays, views and aliases.
#[test]
fn random_programs_do_so_on_the_cpu() {
    check_programs(&CPUS[0], 500, 60, true);
    check_programs(&CPUS[0], 100, 60, false);
}

#[test]
fn a_repeated_call_follows_its_arguments() -> Result<()> {
    for engine in engines() {
        let trace = Trace::new(engine.clone());
        let held = |elements: &[u8]| engine.upload(elements, [elements.len()]).map(|own| trace.hold(own));
        let (a, b, long) = (held(&[9, 8])?, held(&[1, 2])?, held(&[7; 40])?.slice(s![..2])?);
        let minus = |a, b, out: &[_]| read(&call("subtract", vec![array(a), b], out, None)?);
        for _ in 0..2 {
            assert_eq!(minus(&a, array(&a), &[])?, [0, 0]);
            assert_eq!(minus(&a, array(&b), &[])?, [8, 6]);
            assert_eq!(minus(&long, array(&b), &[])?, [6, 5]);
            assert_eq!(minus(&a, Argument::Number(1.0), &[])?, [8, 7]);
            assert_eq!(minus(&a, Argument::Numbers(vec![1.0, 3.0]), &[])?, [8, 5]);
        }
        let (reversed, short) = (b.slice(s![..;-1])?, held(&[0, 0])?);
        assert_eq!(minus(&a, array(&reversed), &[("out", &long)])?, [7, 7]);
        assert_eq!(minus(&a, array(&reversed), &[("out", &short)])?, [7, 7]);
        assert_eq!(minus(&a, array(&reversed), &[("out", &b)])?, [7, 7]);
        assert_eq!(minus(&a, array(&reversed), &[("out", &b)])?, [2, 1]);
    }
    Ok(())
}

#[test]
fn random_programs_do_so_on_the_gpu() {
    check_programs(&GPU, 4, 30, true);
}

#[test]
fn a_result_that_cannot_be_stored_fails_alone_and_follows_no_write() -> Result<()> {
    let engine = open(EngineOptions::new().memory_limit(4 << 20));
    let (trace, mut scope) = (Trace::new(engine.clone()), Scope::default());
    let a = trace.hold(engine.full([1], 1, DType::U8)?);
    let wide = call("broadcast", vec![array(&a), Argument::Integers(vec![8 << 20])], &[], None)?;
    let (huge, small) = (plus(&wide, 1.0, &mut scope), plus(&a, 1.0, &mut scope));
    assert!(matches!(scope.finish(), Err(Error::OutOfMemory { .. })));
    let stored = dispatches(&engine, || trace.assign(&a, Argument::Number(9.0), None));
    assert_eq!((stored, read(&small)?), (1, vec![2]));
    assert!(matches!(read(&huge.slice(s![0])?), Err(Error::OutOfMemory { .. })));
    Ok(())
}

#[test]
fn a_write_that_cannot_save_an_earlier_result_changes_nothing() -> Result<()> {
    let engine = open(EngineOptions::new().memory_limit(4 << 20));
    let (trace, mut scope) = (Trace::new(engine.clone()), Scope::default());
    let a = trace.hold(engine.full([1], 1, DType::U8)?);
    let huge =
        plus(&call("broadcast", vec![array(&a), Argument::Integers(vec![8 << 20])], &[], None)?, 1.0, &mut scope);
    assert!(matches!(trace.assign(&a, Argument::Number(9.0), None), Err(Error::OutOfMemory { .. })));
    assert_eq!((read(&a)?, read(&huge.slice(s![0])?)?), (vec![1], vec![2]));
    Ok(())
}

#[test]
fn a_pending_value_stays_the_same_while_another_thread_writes_its_source() -> Result<()> {
    let trace = Trace::new(REFERENCE.clone());
    let (source, done) = (trace.hold(REFERENCE.zeros([2], DType::I32)?), AtomicBool::new(false));
    let reader = || {
        (0..3000).all(|_| {
            let mut scope = Scope::default();
            let first = plus(&source, 0.0, &mut scope);
            let early = read(&plus(&first, 0.0, &mut scope));
            let late = plus(&first, 0.0, &mut scope);
            drop(first);
            scope.finish().is_ok() && early == read(&late)
        })
    };
    std::thread::scope(|threads| {
        threads.spawn(|| {
            for number in (0..).take_while(|_| !done.load(SeqCst)) {
                trace.assign(&source, Argument::Number(f64::from(number)), None).unwrap();
            }
        });
        let agreed = [threads.spawn(reader), threads.spawn(reader)].map(|reader| reader.join().is_ok_and(|same| same));
        done.store(true, SeqCst);
        assert_eq!(agreed, [true, true]);
    });
    Ok(())
}

#[test]
fn results_fuse_into_as_few_kernels_as_they_can() -> Result<()> {
    let engine = open(EngineOptions::new());
    let trace = Trace::new(engine.clone());
    let a = trace.hold(engine.zeros([9, 4], DType::U8)?);
    type Case = (&'static str, u64, fn(&Tensor, &mut Scope) -> Result<Vec<Tensor>>);
    let cases: [Case; 5] = [
        ("a result that is let go", 0, |a, scope| Ok(vec![plus(a, 1.0, scope)].split_off(1))),
        ("a chain through a view", 1, |a, scope| Ok(vec![plus(&plus(a, 1.0, scope).slice(s![..;2])?, 1.0, scope)])),
        ("four channels of one step", 4, |a, scope| {
            let shared = plus(a, 1.0, scope);
            (0..4).map(|channel| Ok(plus(&shared.slice(s![.., channel])?, 1.0, scope))).collect()
        }),
        ("an update of a pending result", 1, |a, scope| {
            let x = plus(a, 1.0, scope);
            Ok(vec![call("add", vec![array(&x), array(a)], &[("out", &x)], Some(scope))?])
        }),
        ("a write of a value that is still held", 1, |a, scope| {
            let x = plus(a, 1.0, scope);
            a.trace().assign(a, array(&x), Some(scope)).map(|()| Vec::new())
        }),
    ];
    for (case, kernels, program) in cases {
        let mut scope = Scope::default();
        let ran = dispatches(&engine, || program(&a, &mut scope).and_then(|_held| scope.finish()));
        assert_eq!(ran, kernels, "{case}");
    }
    Ok(())
}
