//! The interpreter on this machine beside Lua and wasmi, in microseconds of CPU time.

use puce_base::Result;

use crate::engines::{DESKTOP, Engine};
use crate::figures::{by_workload, ratio};
use crate::{Options, workloads};

pub fn report(options: &Options) -> Result<String> {
    let [puce, lua, wasmi] = [Engine::Puce, Engine::Lua, Engine::Wasmi].map(|e| e.build(&DESKTOP));
    let (puce, lua, wasmi) = (puce?, lua?, wasmi?);
    let columns =
        [("Puce, µs", 0), ("Lua, µs", 0), ("wasmi, µs", 0), ("Lua ÷ Puce", 2), ("wasmi ÷ Puce", 2)];
    by_workload(&workloads::selected(options)?, &columns, |workload| {
        let times = [puce.time(workload)?, lua.time(workload)?, wasmi.time(workload)?];
        let [puce, lua, wasmi] = times.map(|nanoseconds| ratio(nanoseconds, Some(1000.0)));
        Ok(vec![puce, lua, wasmi, ratio(lua, puce), ratio(wasmi, puce)])
    })
}
