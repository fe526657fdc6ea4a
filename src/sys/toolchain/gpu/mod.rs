//! Making code for a GPU with flang and LLVM's tools.
//!
//! Each source's device code is kept as LLVM text until the program is linked. Only then is it known which routines
//! the kernels reach, and those of other files can be inlined.

mod faults;
mod library;
mod math;
mod nvidia;
mod text;

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::Command;

use accolade_passes::gpu::{ADDRESS_PREFIX, KERNEL_PREFIX};
use accolade_runtime::abi::{Status, function};
pub(crate) use nvidia::{Capability, MathLibrary};

use super::{Error, Job, LLVM_VERSION, Result, Toolchain, find_program};
use crate::report;

/// LLVM's tools that a link runs.
pub(crate) const TOOLS: [&str; 3] = ["llvm-link", "opt", "llc"];

/// The compilation of a device module by `flang`. It always optimises, since flang otherwise calls its run-time library
/// for every operation on arrays.
fn device_job(flang: &OsStr, mlir: &Path, options: &[&str]) -> Job {
    let [processor, feature] = Capability::default().processor();
    let target =
        ["-fc1", "-triple", nvidia::TRIPLE, "-target-cpu", &processor, "-target-feature", &feature, "-O2", "-w"];
    // Unrolling is left to the link.
    let lowering = [
        "-fno-unroll-loops",
        "-mllvm",
        "-ignore-missing-type-desc",
        "-mllvm",
        "-flang-inline-matmul-as-elemental",
        "-x",
        "mlir",
    ];
    let arguments = target.iter().chain(options).chain(&lowering).map(Into::into).chain([mlir.into()]);
    Job { program: flang.to_owned(), arguments: arguments.collect() }
}

/// The compilation of the device module of the source that `host` compiles.
pub(crate) fn compilation(host: &Job, mlir: &Path) -> Job {
    let underscores = host.has("-fno-underscoring").then_some("-fno-underscoring");
    device_job(
        &host.program,
        mlir,
        &Vec::from_iter(underscores.into_iter().chain(["-debug-info-kind=line-tables-only"])),
    )
}

/// The device code for a [`Linker`], from the file that a [`compilation`] wrote with `-emit-llvm`.
pub(crate) fn device_code(host: &Job, compiled: &Path) -> Result<String> {
    Ok(text::for_linking(&read(compiled)?, host.wants_debug_info()))
}

/// Whether that device code has a kernel.
pub(crate) fn has_kernels(code: &str) -> bool {
    code.contains(&format!("@{KERNEL_PREFIX}"))
}

/// One of [`TOOLS`], of flang's version.
pub(crate) fn find_tool(toolchain: &Toolchain, name: &str) -> Result<PathBuf> {
    let beside_flang = toolchain.flang.path().canonicalize().ok().map(|flang| flang.with_file_name(name));
    let versioned = format!("{name}-{LLVM_VERSION}");
    beside_flang.filter(|tool| tool.is_file()).or_else(|| find_program(versioned.as_ref())).ok_or_else(|| {
        Error::Message(format!(
            "linking for a GPU needs `{versioned}`\n  install it (on Debian and Ubuntu, `apt install llvm-{LLVM_VERSION}`)"
        ))
    })
}

/// Makes one image of the device code of many files.
pub(crate) struct Linker<'a> {
    toolchain: &'a Toolchain,
    math: MathLibrary,
    /// For the files on the way.
    folder: PathBuf,
    run: &'a dyn Fn(&mut Command) -> Result<()>,
}

impl<'a> Linker<'a> {
    pub(crate) fn new(toolchain: &'a Toolchain, run: &'a dyn Fn(&mut Command) -> Result<()>) -> Result<Self> {
        let folder = toolchain.scratch.path().join("gpu");
        fs::create_dir_all(&folder).map_err(Error::io("make", &folder))?;
        Ok(Self { toolchain, math: MathLibrary::find()?, folder, run })
    }

    /// The PTX of the kernels in `own`, which may also call the routines in `shared`. Reports what they cannot run.
    pub(crate) fn link(&self, own: &[String], shared: &[String], capability: Capability) -> Result<String> {
        let file = |name: &str| self.folder.join(name);
        let (program, linked, optimised, ptx) =
            (file("program.ll"), file("linked.bc"), file("image.ll"), file("image.ptx"));
        let joined = match (own, shared) {
            ([only], []) => only.clone(),
            _ => {
                let mut command = self.llvm_link(&program)?;
                let texts = own.iter().cloned().chain(shared.iter().map(|code| text::without_kernels(code)));
                for (path, code) in (0..).map(|number| file(&format!("{number}.ll"))).zip(texts) {
                    write(&path, &code)?;
                    command.arg(path);
                }
                self.run(command.arg("-S"))?;
                read(&program)?
            }
        };
        write(&program, &text::with_addresses_set_outside(&joined))?;
        self.run(self.llvm_link(&linked)?.arg(&program).arg("--only-needed").arg(self.library()?))?;
        let public = format!("-internalize-public-api-list={KERNEL_PREFIX}*,{ADDRESS_PREFIX}*,{}", Status::SYMBOL);
        self.run(self.optimiser(capability, &linked, &optimised)?.args(["-S", &public]))?;

        let text = read(&optimised)?;
        let image = faults::Image::new(&text);
        let refuse = |faults: Vec<_>| {
            report::write(&faults, &mut io::stderr());
            if faults.is_empty() { Ok(()) } else { Err(Error::Reported) }
        };
        refuse(image.faults(&joined))?;
        refuse(faults::Image::new(&joined).hidden_recursion())?;
        let mut llc = self.tool_for("llc", capability, &optimised, &ptx)?;
        // There is no library for conversions between reals and 16-byte integers.
        self.run(llc.args(["-O2", "-expand-fp-convert-bits=64"]))?;
        let ptx = read(&ptx)?;
        refuse(image.large_frames(&ptx)).map(|()| ptx)
    }

    /// An object for the host that gives `image` to the runtime, before the program's own constructors run.
    pub(crate) fn host_object(&self, image: &str) -> Result<PathBuf> {
        let (source, object) = (self.folder.join("host.ll"), self.folder.join("image.o"));
        let (length, image, register) = (image.len() + 1, text::escaped(image), function::IMAGE.name);
        let text = format!(
            "@image = private constant [{length} x i8] c\"{image}\\00\"
            @llvm.global_ctors = appending global [1 x {{i32, ptr, ptr}}] [{{i32, ptr, ptr}} {{i32 101, ptr @start, ptr null}}]
            declare void @{register}(ptr)
            define internal void @start() {{
              call void @{register}(ptr @image)
              ret void
            }}"
        );
        write(&source, &text)?;
        let mut llc = self.tool("llc", &object)?;
        self.run(llc.args(["-O0", "-filetype=obj", "-relocation-model=pic"]).arg(source)).map(|()| object)
    }

    fn tool(&self, name: &str, output: &Path) -> Result<Command> {
        let mut command = Command::new(find_tool(self.toolchain, name)?);
        command.arg("-o").arg(output);
        Ok(command)
    }

    fn tool_for(&self, name: &str, capability: Capability, input: &Path, output: &Path) -> Result<Command> {
        let (mut command, [processor, feature]) = (self.tool(name, output)?, capability.processor());
        command.args([
            format!("-mtriple={}", nvidia::TRIPLE),
            format!("-mcpu={processor}"),
            format!("-mattr={feature}"),
        ]);
        command.arg(input);
        Ok(command)
    }

    fn llvm_link(&self, output: &Path) -> Result<Command> {
        self.tool("llvm-link", output)
    }

    /// It has yet to be told which symbols stay public.
    fn optimiser(&self, capability: Capability, input: &Path, output: &Path) -> Result<Command> {
        let mut command = self.tool_for("opt", capability, input, output)?;
        command.arg("-passes=internalize,globaldce,default<O2>");
        Ok(command)
    }

    /// The tools talk about files that the user has never seen, so only the reason for a failure is passed on.
    fn run(&self, command: &mut Command) -> Result<()> {
        let failed = || Error::io("keep messages in", &self.folder);
        let (mut file, mut log) = (tempfile::tempfile_in(&self.folder).map_err(failed())?, Vec::new());
        let outcome = (self.run)(command.stderr(file.try_clone().map_err(failed())?));
        let Err(Error::Tool(status)) = outcome else { return outcome };
        file.rewind().and_then(|()| file.read_to_end(&mut log)).map_err(failed())?;
        let log = String::from_utf8_lossy(&log);
        let reason =
            log.lines().find(|line| line.to_lowercase().contains("error")).map_or(status.to_string(), str::to_owned);
        let tool = Path::new(command.get_program()).file_name().unwrap_or_default().display();
        Err(Error::Message(format!("`{tool}` failed on the code for the GPU: {reason}")))
    }
}

fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(Error::io("read", path))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).map_err(Error::io("write", path))
}
