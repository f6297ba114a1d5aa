//! Markdown tables, printed a row at a time.

use crate::engines::{Engine, Settings};
use std::fmt::{self, Display};
use std::process::ExitCode;

const BLANK: &str = "-";
const PEERS: [Engine; 3] = [Engine::Avian, Engine::Rapier, Engine::Box2d];

/// What the checks of one run found.
#[derive(Default)]
pub struct Findings {
    notes: Vec<String>,
    pub is_wrong: bool,
}

impl Findings {
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub fn check(&mut self, is_right: bool, note: impl Display) {
        self.is_wrong |= !is_right;
        self.note(if is_right { note.to_string() } else { format!("**WRONG: {note}**") });
    }

    pub fn of(is_right: bool, note: impl Display) -> Self {
        let mut findings = Self::default();
        findings.check(is_right, note);
        findings
    }
}

impl Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.notes.join(", "))
    }
}

/// One engine's time on one piece of work.
pub struct Timed {
    pub engine: Engine,
    pub label: &'static str,
    pub seconds: f64,
    /// The slowest step, if the work is steps.
    pub worst: Option<f64>,
    pub findings: Findings,
}

impl Timed {
    pub fn new(settings: &Settings, seconds: f64, steps: &[f64], findings: Findings) -> Self {
        let worst = steps.iter().copied().reduce(f64::max);
        Self { engine: settings.engine, label: settings.label, seconds, worst, findings }
    }

    fn cell(run: Option<&Self>) -> String {
        run.map_or(BLANK.into(), |run| {
            let worst =
                run.worst.map_or(String::new(), |worst| format!(", worst {}", duration(worst)));
            with_settings(
                format!("**{}**{worst} ({})", duration(run.seconds), run.findings),
                run.label,
            )
        })
    }

    /// The fastest that is right, or else the fastest.
    fn best<'a>(runs: impl Iterator<Item = &'a Self>) -> Option<&'a Self> {
        runs.min_by(|a, b| {
            a.findings.is_wrong.cmp(&b.findings.is_wrong).then(a.seconds.total_cmp(&b.seconds))
        })
    }
}

/// A figure of Carom's with no peer beside it.
pub struct Figure {
    pub measured: String,
    /// What it is compared with.
    pub against: String,
    /// What it comes to, such as a ratio.
    pub value: f64,
    pub unit: &'static str,
    pub at_most: Option<f64>,
    pub findings: Findings,
}

/// Three significant digits, in the unit that suits.
pub fn duration(seconds: f64) -> String {
    let (scale, unit) = [(1.0, "s"), (1e3, "ms"), (1e6, "µs")]
        .into_iter()
        .find(|(scale, _)| seconds.abs() * scale >= 1.0)
        .unwrap_or((1e9, "ns"));
    format!("{} {unit}", rounded(seconds * scale))
}

fn rounded(value: f64) -> String {
    let decimals = [100.0, 10.0].iter().filter(|&&limit| value.abs() < limit).count();
    format!("{value:.decimals$}")
}

fn with_settings(text: String, label: &str) -> String {
    match label.split_once(',') {
        Some((_, settings)) => format!("{text} `{settings}`"),
        None => text,
    }
}

fn verdict(is_met: bool, is_wrong: bool) -> &'static str {
    match (is_wrong, is_met) {
        (true, _) => "**wrong**",
        (false, true) => "met",
        (false, false) => "**missed**",
    }
}

#[derive(Default)]
pub struct Report {
    title: &'static str,
    /// The title of the table that the last row went in.
    printed: &'static str,
    carom_was_wrong: bool,
}

impl Report {
    /// Names the table for the rows that follow.
    pub fn table(&mut self, title: &'static str) -> &mut Self {
        self.title = title;
        self
    }

    /// Carom against each peer's best run. It must be `at_least` times as fast as the fastest.
    pub fn race(&mut self, work: &str, runs: &[Timed], at_least: f64) {
        let best = |engine| Timed::best(runs.iter().filter(|run| run.engine == engine));
        let carom = best(Engine::Carom).expect("Carom runs every race");
        let peers = PEERS.map(best);
        let ratio =
            Timed::best(peers.into_iter().flatten()).map(|peer| peer.seconds / carom.seconds);
        let cell = Timed::cell;
        let floor = best(Engine::Drift)
            .map_or(String::new(), |run| format!(" (moving alone: {})", duration(run.seconds)));
        let is_wrong = carom.findings.is_wrong;
        self.carom_was_wrong |= is_wrong;
        self.row([
            ("work", &format!("{work}{floor}")),
            ("Carom", &cell(Some(carom))),
            ("avian", &cell(peers[0])),
            ("Rapier", &cell(peers[1])),
            ("Box2D or Box3D", &cell(peers[2])),
            (
                "ratio to the fastest peer",
                &ratio.map_or(BLANK.into(), |ratio| rounded(ratio) + "×"),
            ),
            ("target", &format!("at least {at_least}×")),
            (
                "result",
                if ratio.is_some() || is_wrong {
                    verdict(ratio >= Some(at_least), is_wrong)
                } else {
                    BLANK
                },
            ),
        ]);
    }

    /// Runs of a pile, each with its overlap. Carom is held to the fastest peer on three counts.
    pub fn pile(&mut self, work: &str, runs: &[(Timed, f32)]) {
        let best = |engine| {
            Timed::best(runs.iter().map(|(run, _)| run).filter(|run| run.engine == engine))
        };
        let carom = best(Engine::Carom).expect("Carom runs every race");
        let (peers, is_wrong) = (PEERS.map(best), carom.findings.is_wrong);
        let overlap = |run: &Timed| {
            runs.iter().find(|it| it.0.label == run.label).map_or(f64::NAN, |it| it.1.into())
        };
        let against = |figure: &dyn Fn(&Timed) -> f64, most: f64| {
            Timed::best(peers.into_iter().flatten()).map_or(BLANK.into(), |peer| {
                let ratio = figure(carom) / figure(peer);
                format!("{}×, {}", rounded(ratio), verdict(ratio <= most, is_wrong))
            })
        };
        let worst = |run: &Timed| run.worst.unwrap_or(f64::NAN);
        let own = |figure: f64, most: f64| {
            format!("{}, {}", rounded(figure), verdict(figure <= most, is_wrong))
        };
        self.carom_was_wrong |= is_wrong;
        self.row([
            ("work", work),
            ("Carom", &Timed::cell(Some(carom))),
            ("avian2d", &Timed::cell(peers[0])),
            ("bevy_rapier2d", &Timed::cell(peers[1])),
            ("Box2D", &Timed::cell(peers[2])),
            ("mean: at most the fastest peer's", &against(&|run| run.seconds, 1.0)),
            ("worst: at most its", &against(&worst, 1.0)),
            ("worst: at most 3× our mean", &own(worst(carom) / carom.seconds, 3.0)),
            ("overlap: at most 0.1 radii", &own(overlap(carom), 0.1)),
            (
                "the peers' overlaps",
                &peers
                    .iter()
                    .flatten()
                    .map(|run| rounded(overlap(run)))
                    .collect::<Vec<_>>()
                    .join(", "),
            ),
        ]);
    }

    pub fn figure(&mut self, work: &str, figure: Figure) {
        let Figure { measured, against, value, unit, at_most, findings } = figure;
        let is_wrong = findings.is_wrong;
        self.carom_was_wrong |= is_wrong;
        let is_met = at_most.is_some_and(|most| value <= most);
        self.row([
            ("work", work),
            ("Carom", &format!("**{measured}** ({findings})")),
            ("against", &against),
            ("comes to", &(rounded(value) + unit)),
            ("target", &at_most.map_or(BLANK.into(), |most| format!("at most {most}{unit}"))),
            (
                "result",
                if at_most.is_some() || is_wrong { verdict(is_met, is_wrong) } else { BLANK },
            ),
        ]);
    }

    /// Each engine against an exact answer. `measure` says what it found, and whether that meets
    /// the target.
    pub fn accuracy(
        &mut self,
        work: &str,
        target: &str,
        contenders: Vec<Settings>,
        measure: impl Fn(Settings) -> (String, bool),
    ) {
        let mut cells = [BLANK; 3].map(String::from);
        let mut is_wrong = false;
        for settings in contenders {
            let (engine, label) = (settings.engine, settings.label);
            let (found, is_right) = measure(settings);
            is_wrong |= engine == Engine::Carom && !is_right;
            let column =
                [Engine::Carom, Engine::Avian, Engine::Rapier].iter().position(|&it| it == engine);
            cells[column.expect("accuracy needs an engine")] = with_settings(found, label);
        }
        self.carom_was_wrong |= is_wrong;
        self.row([
            ("work", work),
            ("Carom", &cells[0]),
            ("avian", &cells[1]),
            ("Rapier", &cells[2]),
            ("target", target),
            ("result", verdict(true, is_wrong)),
        ]);
    }

    /// Takes in the outcome of a table that another process printed.
    pub fn absorb(&mut self, succeeded: bool) {
        self.carom_was_wrong |= !succeeded;
        self.printed = "";
    }

    /// A missed target is no failure, since it depends on the machine. A wrong result is.
    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(u8::from(self.carom_was_wrong))
    }

    fn row<const N: usize>(&mut self, cells: [(&str, &str); N]) {
        if self.printed != self.title {
            self.printed = self.title;
            println!("\n## {}\n", self.title);
            println!("| {} |", cells.map(|(heading, _)| heading).join(" | "));
            println!("|{}", "---|".repeat(N));
        }
        println!("| {} |", cells.map(|(_, text)| text).join(" | "));
    }
}
