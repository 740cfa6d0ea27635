//! The stock firmware of the Raspberry Pi Pico, on Embassy. It has been compiled, but never run.

#![no_std]
#![no_main]

mod devices;

use cortex_m::singleton;
use embassy_executor::{InterruptExecutor, Spawner};
use embassy_rp::clocks::RoscRng;
use embassy_rp::gpio::{Level, Output, Pull};
use embassy_rp::interrupt::{self, InterruptExt, Priority};
use embassy_rp::peripherals::{FLASH, I2C0, SPI0, UART0};
use embassy_rp::pwm::{self, PwmOutput};
use embassy_rp::uart::{BufferedInterruptHandler, BufferedUart};
use embassy_rp::{Peripherals, adc, bind_interrupts, flash, i2c, spi};
use embassy_time::Instant;
use embedded_hal_bus::spi::{ExclusiveDevice, NoDelay};
use puce_embassy::Line;
use puce_hal::pwm::{Channel, Pwm};
use puce_hal::{adc::Adc, i2c::I2c, random::Random, settings::Settings, spi::Spi, uart::Uart};
use puce_runtime::resident::{self, Config};

use devices::{Analogue, Pins};

/// The bytes of RAM that a script may use.
const SCRIPT_RAM: usize = 128 * 1024;

const CONFIG: Config = resident::with_key(
    Config::new([0x10_0000, 0x10_8000], 0x8000)
        .mapped_at(0x1000_0000)
        .script_ram(SCRIPT_RAM as u32),
);
resident::publish!(CONFIG);

bind_interrupts!(struct Irqs {
    UART0_IRQ => BufferedInterruptHandler<UART0>;
});

type Flash = flash::Flash<'static, FLASH, flash::Blocking, { 2 << 20 }>;
type I2cBus = i2c::I2c<'static, I2C0, i2c::Blocking>;
type SpiDevice = ExclusiveDevice<spi::Spi<'static, SPI0, spi::Blocking>, Output<'static>, NoDelay>;

struct Board {
    start: Instant,
    gpio: Pins,
    i2c: I2c<I2cBus, 1>,
    spi: Spi<SpiDevice, 1>,
    uart: Uart<Line<BufferedUart>, 1>,
    adc: Adc<Analogue>,
    pwm: Pwm<PwmOutput<'static>, 2>,
    random: Random<RoscRng>,
    settings: Settings<Flash>,
}

#[puce_vm::firmware(ram = SCRIPT_RAM, modules(
    gpio: Pins,
    i2c: I2c<I2cBus, 1>,
    spi: Spi<SpiDevice, 1>,
    uart: Uart<Line<BufferedUart>, 1>,
    adc: Adc<Analogue>,
    pwm: Pwm<PwmOutput<'static>, 2>,
    random: Random<RoscRng>,
    settings: Settings<Flash>,
))]
impl Board {
    // `puce new --with-firmware` puts the project's own function here.

    #[on_stop]
    fn restore_serial_line(&mut self) {
        self.uart.port(0).map(Line::reset);
    }
}

puce_embassy::resident_board!(Board);

impl Board {
    fn new(p: Peripherals) -> Self {
        let [received, unsent] =
            singleton!(: [[u8; 256]; 2] = [[0; 256]; 2]).expect("there is one board");
        macro_rules! pins {
            ($($pin:ident)*) => { [$(devices::line(p.$pin.into())),*] };
        }
        let gpio = Pins::new(pins!(
            PIN_2 PIN_3 PIN_6 PIN_7 PIN_8 PIN_9 PIN_10 PIN_11 PIN_12 PIN_13 PIN_20 PIN_21 PIN_22
            PIN_25
        ));
        let i2c = i2c::I2c::new_blocking(p.I2C0, p.PIN_5, p.PIN_4, Default::default());
        let spi = spi::Spi::new_blocking(p.SPI0, p.PIN_18, p.PIN_19, p.PIN_16, Default::default());
        let Ok(spi) = ExclusiveDevice::new_no_delay(spi, Output::new(p.PIN_17, Level::High));
        let uart = BufferedUart::new(
            p.UART0,
            p.PIN_0,
            p.PIN_1,
            Irqs,
            unsent,
            received,
            Default::default(),
        );
        let channels = [
            adc::Channel::new_pin(p.PIN_26, Pull::None),
            adc::Channel::new_pin(p.PIN_27, Pull::None),
            adc::Channel::new_pin(p.PIN_28, Pull::None),
        ];
        let outputs =
            pwm::Pwm::new_output_ab(p.PWM_SLICE7, p.PIN_14, p.PIN_15, Default::default()).split();
        let outputs = <[_; 2]>::from(outputs).map(|output| output.expect("both have pins"));
        let flash = Flash::new_blocking(p.FLASH);
        Self {
            start: Instant::now(),
            gpio,
            i2c: I2c::new([i2c]),
            spi: Spi::new([spi]),
            uart: Uart::new([Line::new(uart, devices::configure, BufferedUart::busy)]),
            adc: Adc::new(Analogue(adc::Adc::new_blocking(p.ADC, Default::default()), channels)),
            pwm: Pwm::new(outputs.map(|output| Channel::new(output, 0.0))),
            random: Random::new(RoscRng),
            settings: Settings::new(flash, 0x11_0000..0x11_4000).expect("whole sectors"),
        }
    }
}

static SAMPLING: InterruptExecutor = InterruptExecutor::new();

#[embassy_rp::interrupt]
unsafe fn SWI_IRQ_0() {
    // SAFETY: this is the interrupt that the executor was started on.
    unsafe { SAMPLING.on_interrupt() }
}

#[embassy_executor::task]
async fn sample() {
    puce_embassy::sample(&devices::EDGES).await
}

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    let mut board = Board::new(embassy_rp::init(Default::default()));
    interrupt::SWI_IRQ_0.set_priority(Priority::P3);
    SAMPLING.start(interrupt::SWI_IRQ_0).spawn(sample().expect("it is spawned once"));
    // SAFETY: settings and slots lie apart, and each use of the flash ends before the next begins.
    let flash = Flash::new_blocking(unsafe { FLASH::steal() });
    let ram = &mut [0; SCRIPT_RAM / 4];
    // SAFETY: the flash is mapped where `CONFIG` says.
    unsafe { resident::run(&mut board, ram, flash, &CONFIG) }.await
}
