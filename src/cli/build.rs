//! `vulcanc build`

use std::fmt::Write;

use camino::{Utf8Path, Utf8PathBuf};
use clap::Args;
use serde::Serialize;

use super::flags::{CompileFlags, FormatFlag, SelectFlag, engine};
use super::output::{self, BAD, GOOD, count, paint};
use super::{Failure, Outcome};
use crate::bundle::{Bundle, Difference, Drift, Written};
use crate::compile;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Engine;
use crate::emit;

/// `--check` shows this many lines of each of this many files, and names the rest.
const DIFF_LINES: usize = 40;
const DIFF_FILES: usize = 5;

/// Compile a project into a bundle of plain SQL
#[derive(Args)]
#[command(after_help = "\
Examples:
  vulcanc build                       Write build/<dialect>/, for the default gateway
  vulcanc build --gateway postgres    The same for another gateway
  vulcanc build --check               In CI: fail if the committed bundle is out of date")]
pub struct Build {
    /// The project's folder
    #[arg(default_value = ".")]
    project: Utf8PathBuf,
    /// The dialect to write; repeat for more [default: the gateway's engine, else the models']
    #[arg(long = "dialect", value_name = "DIALECT", value_parser = engine)]
    dialects: Vec<Engine>,
    /// Write DIR/<dialect>/ [default: PROJECT/build]
    #[arg(long, value_name = "DIR")]
    out: Option<Utf8PathBuf>,
    /// Write nothing; fail, and show why, if the bundle on disk is out of date
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    select: SelectFlag,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    compile: CompileFlags,
}

#[derive(Serialize)]
struct Report<T> {
    bundles: Vec<Entry<T>>,
}

#[derive(Serialize)]
struct Entry<T> {
    dialect: Engine,
    folder: Utf8PathBuf,
    models: usize,
    #[serde(flatten)]
    files: T,
}

#[derive(Serialize)]
struct Checked<'a> {
    drift: Vec<Drift<'a>>,
}

impl Build {
    pub fn execute(self) -> Outcome {
        let mut analysis = self.compile.analyse_to_own(&self.project)?;
        let selection = self.select.narrowed(&analysis)?;
        let mut engines = self.dialects.clone();
        engines.extend(self.dialects.is_empty().then(|| compile::target(&analysis)));
        engines.sort();
        engines.dedup();
        analysis.free_templates();
        let plans = output::reporting(|found| {
            let plan = |&engine| compile::plan(&analysis, engine, selection.as_deref(), found);
            engines.iter().map(plan).collect::<Option<Vec<_>>>()
        })?;
        analysis.free();
        return_free_memory();
        // The process ends with this command, which frees them faster than dropping would.
        let bundles = Vec::from_iter(plans.into_iter().map(emit::emit)).leak();
        let out = self.out.clone().unwrap_or_else(|| out(&self.project));
        if self.check { self.check(bundles, &out) } else { self.write(bundles, &out) }
    }

    fn write(&self, bundles: &[Bundle], out: &Utf8Path) -> Outcome {
        let stage = |bundle: &Bundle| bundle.stage(&folder(out, bundle));
        let staged = bundles.iter().map(stage).collect::<Result<Vec<_>>>()?;
        // Only renames are left, and stopping among them would mix two builds.
        let _ = ctrlc::set_handler(|| {});
        let written = staged.into_iter().map(|one| one.commit()).collect::<Result<Vec<_>>>()?;
        for (bundle, _) in bundles.iter().zip(&written).filter(|(_, files)| files.unchanged > 0) {
            let folder = folder(out, bundle);
            let strays = bundle.strays(&folder).into_iter().map(|path| {
                Diagnostic::warning(format!("{} is no script of this build", folder.join(path)))
                    .help("move or delete it: `vulcanc run` refuses a bundle that has others")
            });
            output::diagnostics(&strays.collect::<Vec<_>>());
        }
        let report = Report::new(bundles, out, written);
        self.format.print(&report, |report| report.bundles.iter().map(describe_written).collect())
    }

    fn check(&self, bundles: &[Bundle], out: &Utf8Path) -> Outcome {
        let drift = bundles.iter().map(|bundle| bundle.drift(&folder(out, bundle)));
        let checked = drift.map(|drift| Ok(Checked { drift: drift? })).collect::<Result<_>>()?;
        let report = Report::new(bundles, out, checked);
        self.format.print(&report, |report| report.bundles.iter().map(describe_drift).collect())?;
        let current = report.bundles.iter().all(|entry| entry.files.drift.is_empty());
        if current { Ok(()) } else { Err(Failure::Reported) }
    }
}

/// A bundle needs blocks of other sizes than an analysis, so keeping those would only add to the peak.
fn return_free_memory() {
    // By default only whole huge pages go back, and few are wholly free.
    const KILOBYTES: std::ffi::c_long = 64;
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_min_size, KILOBYTES);
    rayon::broadcast(|_| mimalloc::collect(true));
}

/// Where a project's output goes by default.
pub fn out(project: &Utf8Path) -> Utf8PathBuf {
    if project == "." { "build".into() } else { project.join("build") }
}

pub fn folder(out: &Utf8Path, bundle: &Bundle) -> Utf8PathBuf {
    out.join(bundle.manifest.dialect.name())
}

impl<T> Report<T> {
    fn new(bundles: &[Bundle], out: &Utf8Path, files: Vec<T>) -> Self {
        let entries = bundles.iter().zip(files).map(|(bundle, files)| Entry {
            dialect: bundle.manifest.dialect,
            folder: folder(out, bundle),
            models: bundle.manifest.models.len(),
            files,
        });
        Self { bundles: entries.collect() }
    }
}

fn describe_written(entry: &Entry<Written>) -> String {
    let Written { written, unchanged, removed } = entry.files;
    let mut files = format!("{} written", count(written, "file"));
    for (number, what) in [(unchanged, "unchanged"), (removed, "removed")] {
        if number > 0 {
            let _ = write!(files, ", {number} {what}");
        }
    }
    let models = count(entry.models, "model");
    format!("{} {models} into {}: {files}\n", paint(GOOD, "Built"), entry.folder)
}

fn describe_drift(entry: &Entry<Checked>) -> String {
    let (folder, mut drift) = (&entry.folder, entry.files.drift.iter().collect::<Vec<_>>());
    if drift.is_empty() {
        return format!("{folder} is {}\n", paint(GOOD, "up to date"));
    }
    if !folder.exists() {
        return format!("{folder} {}; `vulcanc build` writes it\n", paint(BAD, "does not exist"));
    }
    // The files at the top repeat what the scripts say, so they come last and unexplained.
    let is_script = |file: &Drift| file.path.contains('/');
    drift.sort_by_key(|file| !is_script(file));
    let explained = |file: &Drift| is_script(file) || !is_script(drift[0]);
    let mut text = String::new();
    for (index, file) in drift.iter().enumerate() {
        let what = match file.difference {
            Difference::Missing => "missing",
            Difference::Changed => "changed",
            Difference::Stale => "stale  ",
        };
        let _ = writeln!(text, "{what} {}", folder.join(&file.path));
        if file.difference == Difference::Changed && index < DIFF_FILES && explained(file) {
            text += &output::diff(&file.unified_diff(), DIFF_LINES);
        }
    }
    let (state, files) = (paint(BAD, "out of date"), count(drift.len(), "file"));
    text + &format!("{folder} is {state} in {files}; run `vulcanc build` and commit the result\n")
}
