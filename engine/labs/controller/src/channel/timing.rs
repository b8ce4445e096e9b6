//! The least gaps between commands: each standard's, the scenario's own, and the check that they are possible.

use crate::request::Clock;
use crate::spec::{Device, Keys, Standard};
use numalab_base::{Problem, Result};

macro_rules! constraints {
    ($($case:ident $name:literal $meaning:literal)*) => {
        /// A rule that keeps two commands apart.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Constraint { $($case,)* }

        impl Constraint {
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$case),*];

            /// Its name, and why it exists.
            pub fn words(self) -> [&'static str; 2] {
                match self { $(Self::$case => [$name, $meaning],)* }
            }
        }
    };
}

// Of two constraints that end together, the later one here is named.
constraints! {
    CommandBus "command bus" "The channel carries one command at a time."
    LongCommand "command bus" "The channel carries one command at a time."
    Ppd "tPPD" "Two precharges must be a little apart."
    CcdS "tCCD_S" "The data bus carries one burst at a time."
    CcdL "tCCD_L" "The banks of a group share their wires, so two reads in one group are further apart."
    CcdLWrite "tCCD_L" "The banks of a group share their wires, so two writes in one group are further apart."
    OtherRank "tRTRS" "The data bus must rest before another rank uses it."
    OtherRankRead "tRTRS" "The data bus must rest before another rank uses it."
    OtherRankWrite "tRTRS" "The data bus must rest before another rank uses it."
    ReadToWrite "read to write" "The data bus must turn around: the read's data must pass before a write's can start."
    WtrS "tWTR_S" "The data bus must turn around: a write must finish before a read can start."
    WtrL "tWTR_L" "A write must finish before a read in the same bank group can start."
    RrdS "tRRD_S" "Opening a row draws much current, so two activates must be apart."
    RrdL "tRRD_L" "Opening a row draws much current, so two activates in one bank group must be further apart."
    Faw "tFAW" "To limit the current, a rank may open only four rows in this time."
    Rc "tRC" "A bank can open only one row in this time."
    Rp "tRP" "The bank must finish closing its row before it can open another."
    Ras "tRAS" "Opening a row empties its cells, so it must stay open until they are charged again."
    Rtp "tRTP" "A read must leave the row buffer before the row can close."
    Wr "tWR" "A write must reach the cells before the row can close."
    Rcd "tRCD" "The row must reach the row buffer before it can be read or written."
    Rfc "tRFC" "The rank is being refreshed, and can open no row."
    SenseHigh "fast read" "The cells' high bits are being read, which takes a rough measurement."
    SenseBoth "full read" "Both bits of the cells are being read, which takes an exact measurement."
    ProgramLow "fast write" "The changed low bits are being written to the cells."
    ProgramBoth "full write" "The changed row is being written to the cells."
}

#[derive(Debug, Clone)]
pub struct Timing {
    pub mhz: u64,
    /// The clocks for which one line occupies the data bus.
    pub burst: Clock,
    /// From a read, and from a write, to the start of its data.
    pub data_delay: [Clock; 2],
    /// Unless the device needs no refresh.
    pub refresh_interval: Option<Clock>,
    /// By [`Constraint`].
    pub gaps: [Clock; Constraint::ALL.len()],
}

/// A timing in clocks, and whether the scenario gives it.
#[derive(Clone, Copy)]
struct Value {
    key: &'static str,
    clocks: Clock,
    is_given: bool,
}

/// Refuses `long` if it is below `least`. It blames a key that the scenario gives: `long`, or else one of `parts`.
fn require(long: Value, least: Clock, parts: &[Value], reason: &str) -> Result<()> {
    let blamed = parts.iter().find(|part| part.is_given && !long.is_given).unwrap_or(&long);
    let message =
        || format!("`{}` is {} clocks and must be at least {least}, because {reason}", long.key, long.clocks);
    if long.clocks >= least {
        Ok(())
    } else {
        Err(Problem::at_key(format!("timing.{}", blamed.key), message()))
    }
}

impl Timing {
    pub fn new(keys: &Keys) -> Result<Self> {
        let (standard, is_ddr5) =
            (keys.channel.standard as usize, keys.channel.standard == Standard::Ddr5_4800);
        let (mhz, burst, bus_rest) = [(1200, 4, 2), (1600, 4, 2), (2400, 8, 4)][standard];
        macro_rules! values {
            ($($key:ident $by_standard:expr;)*) => {$(
                let given = keys.timing.$key;
                let clocks = given.map_or($by_standard[standard], Clock::from);
                let $key = Value { key: stringify!($key), clocks, is_given: given.is_some() };
            )*};
        }
        // For DDR4-2400, DDR4-3200 and DDR5-4800.
        values! {
            cl [17, 22, 34];
            cwl [12, 16, 32];
            trcd [17, 22, 34];
            trp [17, 22, 34];
            tras [39, 52, 77];
            trc [tras.clocks + trp.clocks; 3];
            trtp [9, 12, 18];
            twr [18, 24, 72];
            tccd_s [4, 4, 8];
            tccd_l [6, 8, 12];
            tccd_l_wr [tccd_l.clocks, tccd_l.clocks, 48];
            trrd_s [4, 4, 8];
            trrd_l [6, 8, 12];
            twtr_s [3, 4, 6];
            twtr_l [9, 12, 24];
            tfaw [26, 34, 48];
            trtrs [2, 2, 2];
            trfc [420, 560, 708];
            trefi [9360, 12_480, 9360];
        }
        require(tras, trcd.clocks, &[trcd], "a row cannot close before it has opened (`trcd`)")?;
        require(
            trc,
            tras.clocks + trp.clocks,
            &[],
            "a bank must hold a row (`tras`) and close it (`trp`) before it opens the next",
        )?;
        require(cl, cwl.clocks, &[cwl], "a read cannot give its data sooner than a write takes it (`cwl`)")?;
        require(tccd_s, burst, &[], "a burst holds the data bus for that long")?;
        for (within, across) in [(tccd_l, tccd_s), (tccd_l_wr, tccd_s), (trrd_l, trrd_s), (twtr_l, twtr_s)] {
            let reason = format!("banks of one group cannot be quicker than banks of two (`{}`)", across.key);
            require(within, across.clocks, &[across], &reason)?;
        }
        require(
            tccd_l_wr,
            tccd_l.clocks,
            &[tccd_l],
            "two writes in one group cannot be closer than two reads (`tccd_l`)",
        )?;
        require(tfaw, 4 * trrd_s.clocks, &[trrd_s], "four activates take that long (4 × `trrd_s`)")?;
        let refreshes = keys.channel.refresh && keys.channel.device == Device::Dram;
        if refreshes {
            require(
                trfc,
                trc.clocks,
                &[trc, tras, trp],
                "a refresh opens and closes at least one row (`trc`)",
            )?;
            let reason = "the rank must have time to refresh (`trfc`), to close its rows and to open one (twice `trc`)";
            require(trefi, trfc.clocks + 2 * trc.clocks, &[trfc, trc, tras, trp], reason)?;
        }
        let (read_end, write_end, pcm) = (cl.clocks + burst, cwl.clocks + burst, &keys.pcm);
        let of_ns = |ns: f64| (ns * mhz as f64 / 1e3).ceil() as Clock;
        let gaps = Constraint::ALL.map(|constraint| match constraint {
            Constraint::CommandBus => 1,
            Constraint::LongCommand | Constraint::Ppd => 1 + Clock::from(is_ddr5),
            Constraint::CcdS => tccd_s.clocks,
            Constraint::CcdL => tccd_l.clocks,
            Constraint::CcdLWrite => tccd_l_wr.clocks,
            Constraint::OtherRank => burst + trtrs.clocks,
            Constraint::OtherRankRead => (write_end + trtrs.clocks).saturating_sub(cl.clocks),
            Constraint::OtherRankWrite => read_end + trtrs.clocks.max(bus_rest) - cwl.clocks,
            Constraint::ReadToWrite => read_end + bus_rest - cwl.clocks,
            Constraint::WtrS => write_end + twtr_s.clocks,
            Constraint::WtrL => write_end + twtr_l.clocks,
            Constraint::RrdS => trrd_s.clocks,
            Constraint::RrdL => trrd_l.clocks,
            Constraint::Faw => tfaw.clocks,
            Constraint::Rc => trc.clocks,
            Constraint::Rp => trp.clocks,
            Constraint::Ras => tras.clocks,
            Constraint::Rtp => trtp.clocks,
            Constraint::Wr => write_end + twr.clocks,
            Constraint::Rcd => trcd.clocks,
            Constraint::Rfc => trfc.clocks,
            Constraint::SenseHigh => of_ns(pcm.read_high_ns),
            Constraint::SenseBoth => of_ns(pcm.read_both_ns),
            Constraint::ProgramLow => of_ns(pcm.write_low_ns),
            Constraint::ProgramBoth => of_ns(pcm.write_both_ns),
        });
        let refresh_interval = refreshes.then_some(trefi.clocks);
        Ok(Self { mhz, burst, data_delay: [cl.clocks, cwl.clocks], refresh_interval, gaps })
    }

    pub fn gap(&self, constraint: Constraint) -> Clock {
        self.gaps[constraint as usize]
    }

    /// The terms of a gap that is more than the timing it is named after.
    pub fn sum(&self, constraint: Constraint) -> Option<String> {
        use Constraint as C;
        let ([cl, cwl], burst, gap) = (self.data_delay, self.burst, self.gap(constraint));
        let [name, _] = constraint.words();
        Some(match constraint {
            C::Wr | C::WtrS | C::WtrL => format!("CWL {cwl} + burst {burst} + {name} {}", gap - cwl - burst),
            C::OtherRank => format!("burst {burst} + {name} {}", gap - burst),
            C::OtherRankRead => {
                format!("CWL {cwl} + burst {burst} + {name} {} − CL {cl}", self.gap(C::OtherRank) - burst)
            }
            C::OtherRankWrite | C::ReadToWrite => {
                format!("CL {cl} + burst {burst} + pause {} − CWL {cwl}", gap + cwl - cl - burst)
            }
            _ => return None,
        })
    }

    pub fn ns(&self, clocks: f64) -> f64 {
        clocks * 1e3 / self.mhz as f64
    }

    pub fn clocks(&self, ns: f64) -> f64 {
        ns * self.mhz as f64 / 1e3
    }
}
