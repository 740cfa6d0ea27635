//! Sharing tests out among images, so that no test is held back by what another needs.

use std::collections::{HashMap, HashSet};

use puce_base::Result;
use puce_compiler::diagnostic::Diagnostic;
use puce_compiler::select::DebugMap;
use puce_compiler::suite::Initialisers;
use puce_script::{Script, Target};
use puce_vm::image::TaskRow;

use super::Suite;
use crate::native::Assembled;

/// The code of some tests.
pub struct Image {
    pub script: Script,
    pub map: DebugMap,
}

/// What became of a test.
pub enum Placement {
    /// The simulator can run it from the image at this position.
    Image(usize),
    /// It needs the function with this hash, which the simulator lacks.
    Needs(u32),
    /// It is past a limit, even alone.
    TooLarge(Box<Diagnostic>),
}

/// Images for the simulator, and a placement for each test.
#[derive(Default)]
pub struct Images {
    pub images: Vec<Image>,
    pub placements: HashMap<usize, Placement>,
}

impl Suite {
    pub(super) fn image(
        &self,
        tests: &[usize],
        with: Initialisers,
    ) -> Result<Image, Box<Diagnostic>> {
        let executable = self.program.compile(tests, with)?;
        // Tests are not in the image that has to fit the board.
        let target = Target { ram: None, ..self.target.clone() };
        let script = Script { image: executable.image, signature: None, debug: None, target };
        Ok(Image { script, map: executable.debug_map })
    }
}

impl Image {
    /// A function that it needs, and that is not among those offered.
    pub fn lacks(&self, offered: &HashSet<u32>) -> Result<Option<u32>> {
        Ok(self.script.imports()?.find(|hash| !offered.contains(hash)))
    }

    pub fn assemble(&self) -> Result<Assembled<'_>> {
        Assembled::new(&self.script)
    }

    /// Whether several tasks recurse, and so divide the spare RAM among them.
    fn divides_stack(&self) -> Result<bool> {
        let tasks = TaskRow::table(self.script.parsed()?.body.tasks).iter().map(TaskRow::read);
        Ok(tasks.filter(|task| task.calls >= TaskRow::RECURSIVE).count() > 1)
    }
}

impl Images {
    pub fn new(suite: &Suite, tests: &[usize]) -> Result<Self> {
        let mut images = Self::default();
        images.place(suite, tests)?;
        Ok(images)
    }

    /// Puts the tests in one image if they fit, and else in halves.
    fn place(&mut self, suite: &Suite, tests: &[usize]) -> Result {
        let mut rest = tests.to_vec();
        match suite.image(tests, Initialisers::Needed) {
            Ok(image) if image.lacks(&suite.simulated)?.is_some() => {
                rest = self.set_aside(suite, tests)?;
            }
            Ok(image) if tests.len() == 1 || !image.divides_stack()? => {
                let at = self.images.len();
                self.placements.extend(tests.iter().map(|&test| (test, Placement::Image(at))));
                self.images.push(image);
                rest.clear();
            }
            Err(error) if tests.len() == 1 => {
                self.placements.insert(tests[0], Placement::TooLarge(error));
                rest.clear();
            }
            _ => {}
        }
        let size = if rest.len() < tests.len() { tests.len() } else { tests.len().div_ceil(2) };
        rest.chunks(size).try_for_each(|tests| self.place(suite, tests))
    }

    /// Places the tests that need a function which the simulator lacks, and gives the others.
    fn set_aside(&mut self, suite: &Suite, tests: &[usize]) -> Result<Vec<usize>> {
        let mut others = Vec::new();
        for &test in tests {
            let image = suite.image(&[test], Initialisers::Needed).ok();
            match image.map(|image| image.lacks(&suite.simulated)).transpose()?.flatten() {
                Some(function) => _ = self.placements.insert(test, Placement::Needs(function)),
                None => others.push(test),
            }
        }
        Ok(others)
    }
}
