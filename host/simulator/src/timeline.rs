//! Moves virtual time on, and lets everything outside the chip happen at its own time on the way.
//!
//! The run loop comes here while the script waits, and so does a call of the script that takes
//! time. The script's clock therefore never depends on how often its scenario wakes.

use crate::signal::Signal;
use crate::world::Shared;

/// Moves on to the next thing that happens outside, and carries it out, or else to `until`.
pub fn step(shared: &Shared, until: u64) {
    let mut world = shared.borrow_mut();
    let now = world.now.max(world.next_outside().min(until).min(world.limit));
    world.now = now;
    if world.is_over() {
        return;
    }
    world.deliver_bytes();
    let Some(mut scenario) = world.scenario.take_if(|scenario| scenario.wake() <= now) else {
        return;
    };
    world.in_scenario = true;
    drop(world);
    scenario.take_turn();
    let mut world = shared.borrow_mut();
    (world.in_scenario, world.scenario) = (false, Some(scenario));
}

/// Lets part of a transfer take its time. A scenario's own transfers take none of the script's.
pub fn transfer(shared: &Shared, micros: u64) {
    if !shared.borrow().in_scenario {
        pass(shared, micros, false);
        note_work(shared);
    }
}

/// Lets a script's computing take its time, or less if an input that it polls changes meanwhile.
pub fn compute(shared: &Shared, micros: u64) {
    if micros > 0 {
        pass(shared, micros, true);
        note_work(shared);
    }
}

/// Counts a reading of the clock or of an input, and lets it take its time.
pub fn reading(shared: &Shared, input: Option<Signal>) {
    let mut world = shared.borrow_mut();
    input.into_iter().for_each(|input| world.note_polled(input));
    let now = world.now;
    let micros = world.readings().reading(now);
    // A scenario may be running inside a call of the script, so it pays after its turn.
    if micros > 0 && !world.in_scenario {
        drop(world);
        pass(shared, micros, true);
    }
}

fn pass(shared: &Shared, micros: u64, is_polling: bool) {
    shared.borrow_mut().polled_input_changed = false;
    let until = shared.borrow().now.saturating_add(micros);
    loop {
        step(shared, until);
        let world = &mut *shared.borrow_mut();
        if is_polling && world.polled_input_changed {
            return world.script_readings.note_answer(world.now);
        }
        if world.now >= until || world.is_over() {
            return;
        }
    }
}

/// A busy-wait that follows other work starts with the finest steps.
fn note_work(shared: &Shared) {
    let world = &mut *shared.borrow_mut();
    world.script_readings.note_activity(world.now);
}
