//! Instructions on the Cortex-M4F, beside native code and the peers' recorded counts.

use puce_base::Result;
use puce_compiler::Level;

use crate::engines::{Engine, Platform};
use crate::figures::{by_workload, ratio};
use crate::firmware::{Build, Firmware};
use crate::{M4F, Options, workloads};

pub fn report(options: &Options) -> Result<String> {
    let platform = Platform::board(M4F)?;
    let (native, firmware) =
        (Engine::Native.build(&platform)?, Firmware::new(M4F, Build::Ordinary)?);
    let columns = [
        ("native", 0),
        ("Puce", 0),
        ("× native", 2),
        ("best peer, recorded", 0),
        ("Puce ÷ best", 2),
    ];
    by_workload(&workloads::selected(options)?, &columns, |workload| {
        let (native, best) = (native.time(workload)?, workload.recorded("best"));
        let puce = Some(firmware.run(workload, Level::Speed)?["run"]);
        Ok(vec![native, puce, ratio(puce, native), best, ratio(puce, best)])
    })
}
