//! A fixed batch of generated scripts, and proof that it would notice a miscompilation.

use puce_compiler::ir::{self, Binary, Condition, Exit, Op, Unary, Width};
use puce_generator::{Finding, Inconclusive, Setting, generate, judge, shrink};

const BATCH: u64 = 300;

#[test]
fn generated_scripts_mean_the_same_at_every_level() {
    let (mut aliased, mut inconclusive) = (0, 0);
    for seed in 0..BATCH {
        let script = generate(seed, Setting::Desktop);
        match judge(&script.source(), &|_| {}) {
            Ok(_) => {}
            Err(Finding::Inconclusive(Inconclusive::Aliased)) => aliased += 1,
            Err(Finding::Inconclusive(_)) => inconclusive += 1,
            Err(finding) => panic!("seed {seed}:\n{}", shrink(script, &finding, &|_| {})),
        }
    }
    assert!(aliased <= BATCH / 20, "{aliased} scripts are refused for their aliasing");
    assert!(inconclusive <= BATCH / 100, "the oracle gave up on {inconclusive} scripts");
}

/// Finds the first script of the batch that shows a mistake made in each block, and shrinks it.
fn catch(mistake: impl Fn(&mut ir::Block)) -> String {
    let tamper = |program: &mut ir::Program| {
        program.functions.iter_mut().flat_map(|function| &mut function.blocks).for_each(&mistake);
    };
    for seed in 0..BATCH {
        let script = generate(seed, Setting::Desktop);
        if let Err(finding @ Finding::Wrong(..)) = judge(&script.source(), &tamper) {
            let small = shrink(script, &finding, &tamper);
            assert!(judge(&small, &|_| {}).is_ok(), "it fails without the mistake too:\n{small}");
            println!("seed {seed}:\n{small}");
            return small;
        }
    }
    panic!("no script shows the mistake");
}

fn catch_exchange(right: Op, wrong: Op) -> String {
    catch(|block| {
        block.insts.iter_mut().filter(|inst| inst.op == right).for_each(|inst| inst.op = wrong);
    })
}

#[test]
fn a_dropped_overflow_check_is_caught_and_shrinks_to_a_few_lines() {
    let script = catch_exchange(Op::Binary(Binary::Mul), Op::Binary(Binary::WrapMul));
    assert!(script.lines().filter(|line| !line.starts_with("//")).count() <= 25, "{script}");
}

#[test]
fn a_dropped_range_check_is_caught() {
    catch_exchange(Op::Unary(Unary::FitU8), Op::Copy);
}

#[test]
fn a_lost_sign_is_caught() {
    catch_exchange(Op::Read(Width::I16), Op::Read(Width::U16));
}

#[test]
fn an_index_check_that_is_off_by_one_is_caught() {
    catch(|block| {
        for inst in &mut block.insts {
            if let (Op::Binary(Binary::Bound), [_, ir::Value::Number(length)]) =
                (inst.op, &mut *inst.args)
            {
                *length += 1;
            }
        }
    });
}

#[test]
fn a_signed_comparison_of_unsigned_numbers_is_caught() {
    catch(|block| {
        if let Exit::Branch(condition @ Condition::LtU, ..) = &mut block.exit {
            *condition = Condition::Lt;
        }
    });
}

#[test]
fn a_read_that_happens_late_is_caught() {
    catch(|block| {
        for nth in 1..block.insts.len() {
            let [read, next] = &mut block.insts[nth - 1..=nth] else { continue };
            let is_independent = read.results.iter().all(|&it| !next.args.contains(&it.into()));
            if matches!(read.op, Op::Read(_)) && is_independent {
                std::mem::swap(read, next);
            }
        }
    });
}
