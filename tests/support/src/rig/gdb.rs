//! As much of GDB's remote protocol as it takes to drive QEMU's stub.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

/// Long enough for any machine, however loaded, and short of hanging a test.
const PATIENCE: Duration = Duration::from_secs(120);

pub const LR: u32 = 14;
pub const PC: u32 = 15;
pub const XPSR: u32 = 25;

/// A connection to a QEMU that was started with `-S`.
#[derive(Debug)]
pub struct Gdb {
    stream: BufReader<UnixStream>,
    running: bool,
}

impl Gdb {
    pub fn new(stream: UnixStream) -> io::Result<Self> {
        stream.set_read_timeout(Some(PATIENCE))?;
        let mut gdb = Self { stream: BufReader::new(stream), running: false };
        // QEMU refuses register packets until this has been read.
        gdb.command("qXfer:features:read:target.xml:0,ffb")?;
        Ok(gdb)
    }

    pub fn read(&mut self, address: u32, length: usize) -> io::Result<Vec<u8>> {
        let reply = self.command(&format!("m{address:x},{length:x}"))?;
        let bytes = hex::decode(&reply).ok().filter(|bytes| bytes.len() == length);
        bytes.ok_or_else(|| io::Error::other(format!("reading {address:#x} gave {reply}")))
    }

    pub fn write(&mut self, address: u32, bytes: &[u8]) -> io::Result<()> {
        self.order(&format!("M{address:x},{:x}:{}", bytes.len(), hex::encode(bytes)))
    }

    pub fn register(&mut self, number: u32) -> io::Result<u32> {
        let reply = self.command(&format!("p{number:x}"))?;
        u32::from_str_radix(&reply, 16).map(u32::swap_bytes).map_err(io::Error::other)
    }

    pub fn set_register(&mut self, number: u32, value: u32) -> io::Result<()> {
        self.order(&format!("P{number:x}={:08x}", value.swap_bytes()))
    }

    pub fn reset(&mut self) -> io::Result<()> {
        let mut reply = self.command(&format!("qRcmd,{}", hex::encode("system_reset")))?;
        while reply != "OK" {
            reply = self.receive()?;
        }
        Ok(())
    }

    pub fn resume(&mut self) -> io::Result<()> {
        self.send("c")?;
        self.running = true;
        Ok(())
    }

    pub fn pause(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.running) {
            self.stream.get_mut().write_all(&[3])?;
            self.receive()?;
        }
        Ok(())
    }

    /// Executes one instruction, unless the core is at or asleep in a WFI, whose step never ends.
    /// A time limit would not do: probe-rs skips an instruction that a step failed to execute.
    pub fn step(&mut self) -> io::Result<()> {
        const WFI: [u8; 2] = [0x30, 0xBF];
        let address = self.register(PC)?;
        if !self.read(address - 2, 4)?.as_chunks().0.contains(&WFI) {
            self.command("s")?;
        }
        Ok(())
    }

    /// Runs until the core is about to execute `address`.
    pub fn run_to(&mut self, address: u32) -> io::Result<()> {
        self.order(&format!("Z1,{address:x},2"))?;
        self.command("c")?;
        self.order(&format!("z1,{address:x},2"))
    }

    fn order(&mut self, packet: &str) -> io::Result<()> {
        match self.command(packet)?.as_str() {
            "OK" => Ok(()),
            reply => Err(io::Error::other(format!("`{packet}` gave `{reply}`"))),
        }
    }

    fn command(&mut self, packet: &str) -> io::Result<String> {
        self.send(packet)?;
        self.receive()
    }

    fn send(&mut self, packet: &str) -> io::Result<()> {
        let sum = packet.bytes().fold(0, u8::wrapping_add);
        self.stream.get_mut().write_all(format!("${packet}#{sum:02x}").as_bytes())?;
        self.stream.skip_until(b'+').map(drop)
    }

    fn receive(&mut self) -> io::Result<String> {
        let mut packet = Vec::new();
        self.stream.skip_until(b'$')?;
        self.stream.read_until(b'#', &mut packet)?;
        packet.pop();
        self.stream.read_exact(&mut [0; 2])?;
        self.stream.get_mut().write_all(b"+")?;
        String::from_utf8(packet).map_err(io::Error::other)
    }
}
