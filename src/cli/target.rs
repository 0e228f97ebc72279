//! The flags that put another compiler under test.

use clap::builder::PossibleValuesParser;
use proofload_campaign::Harness;
use proofload_ir::ConfigLine;
use proofload_oracle::{Target, config_line, pick};

use super::Result;
use super::flags::EngineFlags;

/// The engine's flags, and those that choose a target in its place.
#[derive(clap::Args)]
pub(super) struct TargetFlags {
    #[command(flatten)]
    engine: EngineFlags,
    /// Test this compiler, rather than Proofload's optimizer; -O then sets an outside one's level
    #[arg(long, value_name = "T", help_heading = "Target")]
    #[arg(value_parser = PossibleValuesParser::new(Target::ALL.iter().map(|(name, _)| name)))]
    target: Option<String>,
    /// The target's executable [default: julia, g++ or clang++]
    #[arg(long, value_name = "PATH", requires = "target", help_heading = "Target")]
    compiler: Option<String>,
    /// Further arguments for it, as in --compiler-flags='-march=native -fno-inline'
    #[arg(long, value_name = "FLAGS", requires = "target", allow_hyphen_values = true)]
    #[arg(help_heading = "Target")]
    compiler_flags: Vec<String>,
}

impl TargetFlags {
    /// The flags as `config` lines. The executable and its flags are never among them.
    pub(super) fn lines(&self) -> Result<Vec<ConfigLine>> {
        let target = self.target()?;
        let is_outside = target.and_then(Target::language).is_some();
        let mut lines =
            self.engine.lines_with_level_as(if is_outside { "target-level" } else { "level" })?;
        let is_engines = |line: &&ConfigLine| ["passes", "disable", "plant"].contains(&&*line.key);
        if let Some(ConfigLine { key, .. }) = lines.iter().find(is_engines).filter(|_| is_outside) {
            return Err(format!(
                "`--{key}` is for Proofload's engine, which this target does not use"
            )
            .into());
        }
        lines.extend(target.map(|target| config_line("target", [target.name()])));
        Ok(lines)
    }

    pub(super) fn harness(&self) -> Result<Harness> {
        let (mut harness, target) = (self.engine.harness(), self.target()?);
        if target == Some(Target::Cranelift)
            && (self.compiler.is_some() || !self.compiler_flags.is_empty())
        {
            return Err("Cranelift is built in: set it up with `--config`, as in `--config 'cranelift-level none'`".into());
        }
        (harness.toolchain.target, harness.toolchain.executable) = (target, self.compiler.clone());
        for flags in &self.compiler_flags {
            let words = shlex::split(flags).ok_or("`--compiler-flags` has an unclosed quote")?;
            harness.toolchain.flags.extend(words);
        }
        Ok(harness)
    }

    fn target(&self) -> Result<Option<Target>> {
        let named = |name: &String| pick("target", name, Target::ALL.iter().copied());
        Ok(self.target.as_ref().map(named).transpose()?)
    }
}
