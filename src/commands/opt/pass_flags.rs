//! A flag for each pass of the catalogue, and the pipeline that they spell.

use accolade_passes::{Catalog, Pipeline};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

const PIPELINE: &str = "pass-pipeline";

/// The passes that the command line asks for.
pub(super) struct PassFlags {
    /// The value of `--pass-pipeline`.
    text: Option<String>,
    /// The name and options of each pass flag, in order.
    flags: Vec<(&'static str, String)>,
}

impl PassFlags {
    pub(super) fn pipeline(&self) -> Result<Pipeline, String> {
        let catalog = Catalog::standard();
        let mut pipeline = match (&self.text, self.flags.first()) {
            (None, _) => Pipeline::new(),
            (Some(text), None) => Pipeline::parse(&catalog, text).map_err(|error| format!("--{PIPELINE}: {error}"))?,
            (Some(_), Some((name, _))) => return Err(format!("`--{PIPELINE}` cannot be combined with `--{name}`")),
        };
        for (name, options) in &self.flags {
            pipeline.push_named(&catalog, name, options).map_err(|error| error.to_string())?;
        }
        Ok(pipeline)
    }
}

/// Takes `--name` and `--name=OPTIONS`, any number of times.
fn flag(name: &'static str, summary: &str, options: &[(&str, &str)]) -> Arg {
    let help = options.iter().fold(summary.to_owned(), |help, (name, meaning)| format!("{help}\n  {name}: {meaning}"));
    let flag = Arg::new(name).long(name).help(help).help_heading("Passes").action(ArgAction::Append);
    flag.value_name("OPTIONS").num_args(0..=1).require_equals(true).default_missing_value("")
}

impl Args for PassFlags {
    fn augment_args(command: Command) -> Command {
        let catalog = Catalog::standard();
        let text = Arg::new(PIPELINE).long(PIPELINE).value_name("TEXT").help_heading("Passes");
        command
            .arg(text.help("Run the passes that TEXT lists, as in builtin.module(PASS,func.func(PASS{OPTION=VALUE}))"))
            .args(catalog.pipelines().iter().map(|pipeline| flag(pipeline.name, pipeline.summary, &[])))
            .args(catalog.passes().iter().map(|pass| flag(pass.name, pass.summary, pass.options)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for PassFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let catalog = Catalog::standard();
        let pipelines = catalog.pipelines().iter().map(|pipeline| pipeline.name);
        let mut flags = Vec::new();
        for name in pipelines.chain(catalog.passes().iter().map(|pass| pass.name)) {
            if let Some((positions, options)) = matches.indices_of(name).zip(matches.get_many::<String>(name)) {
                flags.extend(positions.zip(options).map(|(position, options)| (position, (name, options.clone()))));
            }
        }
        flags.sort();
        Ok(Self { text: matches.get_one(PIPELINE).cloned(), flags: flags.into_iter().map(|(_, flag)| flag).collect() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
