//! What a user fixes about generated cases.

use std::sync::{Arc, LazyLock};

use proofload_export::Language;
use proofload_generate::{Feature, Idiom, Settings, Switch};
use proofload_ir::{ConfigLine, Types};
use proofload_opt::rules::RULES;
use serde::{Deserialize, Serialize};

use crate::{Config, ConfigError, Target, pick};

/// What to ask of the generator, and which parts of the config not to draw. It holds names rather
/// than handles, so that a record of it opens in any release.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Recipe {
    /// About how many instructions a program has, if not the default for the target.
    pub size: Option<usize>,
    /// Features that every program may use, and favours.
    pub with: Vec<String>,
    /// Features that no program uses.
    pub without: Vec<String>,
    /// The key and words of each `config` line that overrules the drawn config.
    pinned: Vec<(String, Vec<String>)>,
}

impl Recipe {
    /// Has `line` overrule every drawn config.
    pub fn pin(&mut self, line: ConfigLine) {
        self.pinned.push((line.key, line.values));
    }

    /// Whether a line with this key is pinned.
    #[doc(hidden)]
    pub fn pins(&self, key: &str) -> bool {
        self.pinned.iter().any(|(pinned, _)| pinned == key)
    }

    /// Checks every name in it.
    ///
    /// # Errors
    ///
    /// If a feature, or anything in a pinned line, is unknown.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), ConfigError> {
        self.settings().and(self.overrule(Config::default())).map(drop)
    }

    /// The generator's settings.
    ///
    /// # Errors
    ///
    /// If a feature is unknown.
    #[doc(hidden)]
    pub fn settings(&self) -> Result<Settings, ConfigError> {
        let mut settings = Settings::default();
        settings.size =
            self.size.or_else(|| self.target()?.program_size()).unwrap_or(settings.size);
        settings.idioms = RULE_PATTERNS.clone();
        for (names, switch) in [(&self.with, Switch::On), (&self.without, Switch::Off)] {
            for name in names {
                let features = Feature::ALL.iter().map(|&feature| (feature.name(), feature));
                settings.set(pick("feature", name, features)?, switch);
            }
        }
        if self.target().and_then(Target::language) == Some(Language::Cpp) {
            settings.set(Feature::PolymorphicRecursion, Switch::Off);
        }
        Ok(settings)
    }

    /// The compiler that a pinned line puts under test.
    #[doc(hidden)]
    pub fn target(&self) -> Option<Target> {
        let (_, words) = self.pinned.iter().rfind(|(key, _)| key == "target")?;
        pick("target", words.first()?, Target::ALL.iter().copied()).ok()
    }

    /// `drawn`, changed by the pinned lines.
    ///
    /// # Errors
    ///
    /// If anything in one is unknown.
    #[doc(hidden)]
    pub fn overrule(&self, drawn: Config) -> Result<Config, ConfigError> {
        let lines = self.pinned.iter().cloned().map(|(key, values)| ConfigLine { key, values });
        drawn.with_lines(&lines.collect::<Vec<_>>())
    }
}

/// The pattern of each peephole rule, at each of its types.
static RULE_PATTERNS: LazyLock<Arc<[Idiom]>> = LazyLock::new(|| {
    let types = &Types::default();
    let patterns =
        RULES.iter().flat_map(|rule| rule.types().iter().map(|it| rule.before(types, it)));
    patterns.filter_map(|pattern| Idiom::returned_by(&pattern)).collect()
});
