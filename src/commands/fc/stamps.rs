//! Reading the stamps that lowering leaves in objects, and so in archives and shared libraries.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use accolade_runtime::abi::STAMP_SECTION;
use object::elf::FileHeader64;
use object::read::archive::ArchiveFile;
use object::read::elf::{FileHeader, SectionHeader};
use object::{Endianness, ReadCache, ReadRef};

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

/// What one input of a link holds. One that cannot be read holds nothing, and the linker will say why.
#[derive(Default)]
pub(super) struct Stamps {
    pub(super) found: Vec<String>,
    /// Objects of `-flto` have no sections yet, so they may hold any stamp.
    pub(super) has_bitcode: bool,
}

impl Stamps {
    pub(super) fn of(path: &Path) -> Stamps {
        let mut stamps = Stamps::default();
        let Ok(file) = &File::open(path).map(ReadCache::new) else { return stamps };
        let Ok(archive) = ArchiveFile::parse(file) else {
            stamps.add_object(file);
            return stamps;
        };
        for member in archive.members().map_while(Result::ok) {
            if !member.is_thin() {
                stamps.add_object(file.range(member.file_range().0, member.size()));
            } else if let Ok(file) = File::open(path.with_file_name("").join(OsStr::from_bytes(member.name()))) {
                stamps.add_object(&ReadCache::new(file));
            }
        }
        stamps
    }

    fn add_object<'data>(&mut self, object: impl ReadRef<'data>) -> Option<()> {
        self.has_bitcode |= object.read_bytes_at(0, BITCODE_MAGIC.len() as u64) == Ok(BITCODE_MAGIC);
        let header = FileHeader64::<Endianness>::parse(object).ok()?;
        let endian = header.endian().ok()?;
        let (_, section) = header.sections(endian, object).ok()?.section_by_name(endian, STAMP_SECTION.as_bytes())?;
        let stamps = section.data(endian, object).ok()?.split(|&byte| byte == 0).filter(|stamp| !stamp.is_empty());
        self.found.extend(stamps.map(|stamp| String::from_utf8_lossy(stamp).into_owned()));
        Some(())
    }
}
