//! The stock firmware of the BBC micro:bit v2, on Embassy. It has been compiled, but never run.

#![no_std]
#![no_main]

mod devices;

use cortex_m::singleton;
use embassy_executor::{InterruptExecutor, Spawner};
use embassy_nrf::buffered_uarte::{self, BufferedUarte};
use embassy_nrf::gpio::{Level, Output, OutputDrive};
use embassy_nrf::interrupt::{self, InterruptExt, Priority};
use embassy_nrf::nvmc::Nvmc;
use embassy_nrf::peripherals::{NVMC, SPI2, TWISPI0, UARTE0};
use embassy_nrf::pwm::SimplePwm;
use embassy_nrf::rng::Rng;
use embassy_nrf::saadc::{self, Saadc};
use embassy_nrf::spim::{self, Spim};
use embassy_nrf::twim::{self, Twim};
use embassy_nrf::{Peripherals, bind_interrupts, config, mode};
use embassy_time::Instant;
use embedded_hal_bus::spi::{ExclusiveDevice, NoDelay};
use puce_embassy::Line;
use puce_hal::pwm::{Channel, Pwm};
use puce_hal::{adc::Adc, i2c::I2c, random::Random, settings::Settings, spi::Spi, uart::Uart};
use puce_runtime::resident::{self, Config};

use devices::{Analogue, Pins, Pulses};

/// The bytes of RAM that a script may use.
const SCRIPT_RAM: usize = 64 * 1024;

const CONFIG: Config =
    resident::with_key(Config::new([0x6_C000, 0x7_4000], 0x8000).script_ram(SCRIPT_RAM as u32));
resident::publish!(CONFIG);

bind_interrupts!(struct Irqs {
    UARTE0 => buffered_uarte::InterruptHandler<UARTE0>;
    TWISPI0 => twim::InterruptHandler<TWISPI0>;
    SPI2 => spim::InterruptHandler<SPI2>;
    SAADC => saadc::InterruptHandler;
});

type SpiDevice = ExclusiveDevice<Spim<'static>, Output<'static>, NoDelay>;

struct Board {
    start: Instant,
    gpio: Pins,
    i2c: I2c<Twim<'static>, 1>,
    spi: Spi<SpiDevice, 1>,
    uart: Uart<Line<BufferedUarte<'static>>, 1>,
    adc: Adc<Analogue>,
    pwm: Pwm<Pulses, 1>,
    random: Random<Rng<'static, mode::Blocking>>,
    settings: Settings<Nvmc<'static>>,
}

#[puce_vm::firmware(ram = SCRIPT_RAM, modules(
    gpio: Pins,
    i2c: I2c<Twim<'static>, 1>,
    spi: Spi<SpiDevice, 1>,
    uart: Uart<Line<BufferedUarte<'static>>, 1>,
    adc: Adc<Analogue>,
    pwm: Pwm<Pulses, 1>,
    random: Random<Rng<'static, mode::Blocking>>,
    settings: Settings<Nvmc<'static>>,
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
        let [received, unsent, staged] =
            singleton!(: [[u8; 256]; 3] = [[0; 256]; 3]).expect("there is one board");
        macro_rules! pins {
            ($($number:literal $pin:ident)*) => { [$(devices::line($number, p.$pin.into())),*] };
        }
        let gpio = Pins::new(pins!(
            3 P0_03 11 P0_11 12 P0_12 14 P0_14 15 P0_15 19 P0_19 21 P0_21 22 P0_22 23 P0_23
            24 P0_24 28 P0_28 30 P0_30 31 P0_31 37 P1_05
        ));
        let i2c = Twim::new(p.TWISPI0, Irqs, p.P1_00, p.P0_26, Default::default(), staged);
        let spi = Spim::new(p.SPI2, Irqs, p.P0_17, p.P0_01, p.P0_13, Default::default());
        let select = Output::new(p.P1_02, Level::High, OutputDrive::Standard);
        let Ok(spi) = ExclusiveDevice::new_no_delay(spi, select);
        let uart = BufferedUarte::new(
            p.UARTE0,
            p.TIMER0,
            p.PPI_CH0,
            p.PPI_CH1,
            p.PPI_GROUP0,
            p.P1_08,
            p.P0_06,
            Irqs,
            Default::default(),
            received,
            unsent,
        );
        let mut pad = saadc::ChannelConfig::single_ended(p.P0_02);
        // Full scale is then the supply.
        (pad.reference, pad.gain) = (saadc::Reference::VDD1_4, saadc::Gain::Gain1_4);
        let pulses = Pulses(SimplePwm::new_1ch(p.PWM0, p.P0_04, &Default::default()));
        Self {
            start: Instant::now(),
            gpio,
            i2c: I2c::new([i2c]),
            spi: Spi::new([spi]),
            uart: Uart::new([Line::new(uart, devices::configure, |_| false)]),
            adc: Adc::new(Analogue(Saadc::new(p.SAADC, Irqs, Default::default(), [pad]))),
            pwm: Pwm::new([Channel::new(pulses, 0.0)]),
            random: Random::new(Rng::new_blocking(p.RNG)),
            settings: Settings::new(Nvmc::new(p.NVMC), 0x7_C000..0x8_0000).expect("whole pages"),
        }
    }
}

static SAMPLING: InterruptExecutor = InterruptExecutor::new();

#[embassy_nrf::interrupt]
unsafe fn EGU0_SWI0() {
    // SAFETY: this is the interrupt that the executor was started on.
    unsafe { SAMPLING.on_interrupt() }
}

#[embassy_executor::task]
async fn sample() {
    puce_embassy::sample(&devices::EDGES).await
}

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    let mut config = config::Config::default();
    // The board has no slow crystal, so the script's clock comes from the fast one.
    config.hfclk_source = config::HfclkSource::ExternalXtal;
    config.lfclk_source = config::LfclkSource::Synthesized;
    let mut board = Board::new(embassy_nrf::init(config));
    interrupt::EGU0_SWI0.set_priority(Priority::P6);
    SAMPLING.start(interrupt::EGU0_SWI0).spawn(sample().expect("it is spawned once"));
    // SAFETY: settings and slots lie apart, and each use of the flash ends before the next begins.
    let flash = Nvmc::new(unsafe { NVMC::steal() });
    let ram = &mut [0; SCRIPT_RAM / 4];
    // SAFETY: the flash is mapped from address 0.
    unsafe { resident::run(&mut board, ram, flash, &CONFIG) }.await
}
