//! Fortran sources as inputs. They go through Accolade's front end, since flang's own IR can lack what a source said.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{self, Path, PathBuf};

use accolade_ir_core::Module;
use accolade_passes::Target;

use crate::frontend::FrontEnd;
use crate::sys::temporary::Temporary;
use crate::sys::toolchain::{self, Error, Result, Toolchain};

const EXTENSIONS: [&str; 9] = ["f", "for", "ftn", "fpp", "f77", "f90", "f95", "f03", "f08"];

pub(super) fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// How flang is to read the sources.
#[derive(clap::Args)]
#[command(next_help_heading = "For Fortran sources")]
pub(super) struct Options {
    /// Look for included files and modules in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    folders: Vec<PathBuf>,

    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    macros: Vec<OsString>,

    /// Write .mod files to this folder, and look for them there [default: a temporary one]
    #[arg(short = 'J', value_name = "DIR")]
    module_folder: Option<PathBuf>,

    /// Pass an option to flang, as in --flang-option=-fdefault-real-8
    #[arg(long = "flang-option", value_name = "OPTION", allow_hyphen_values = true)]
    others: Vec<OsString>,
}

/// flang, and where the sources of one run leave their modules for each other.
pub(super) struct Translator {
    tools: Toolchain,
    arguments: Vec<OsString>,
}

impl Translator {
    pub(super) fn new(options: &Options) -> Result<Self> {
        let tools = Toolchain::find()?;
        let modules = options.module_folder.as_deref().unwrap_or(tools.scratch.path());
        std::fs::create_dir_all(modules).map_err(Error::io("create", modules))?;
        let joined = |option: &str, value: &OsStr| OsString::from_iter([option.as_ref(), value]);
        let mut arguments = vec!["-c".into(), joined("-J", modules.as_os_str())];
        arguments.extend(options.folders.iter().map(|folder| joined("-I", folder.as_os_str())));
        arguments.extend(options.macros.iter().map(|definition| joined("-D", definition)));
        arguments.extend_from_slice(&options.others);
        Ok(Self { tools, arguments })
    }

    /// The module of `source`, with its `acc` ops. What flang and the front end have to say goes to `log`.
    pub(super) fn translate(&self, source: &Path, log: &mut (impl Write + Send)) -> Result<Module> {
        let path = path::absolute(source).map_err(Error::io("locate", source))?;
        path.metadata().map_err(Error::io("read", source))?;
        let plan = self.tools.plan(&[&self.arguments[..], &[path.into()]].concat())?;
        let Some(job) = plan.jobs.iter().find(|job| job.is_fortran()) else {
            _ = log.write_all(&plan.messages);
            return Err(Error::Message("flang does not take it as Fortran".into()));
        };
        let parent = self.tools.scratch.path();
        let scratch = Temporary::folder_in(parent).map_err(Error::io("create a folder in", parent))?;
        let mut front_end = FrontEnd {
            job,
            toolchain: &self.tools,
            scratch: scratch.path(),
            folder: Path::new("."),
            run: &|mut command| toolchain::run(&mut command),
            warns_of_extensions: false,
            messages: log,
        };
        let emitted = front_end.emit()?;
        front_end.build(emitted, &Target::default())
    }
}
