//! Reading the stamps and the device code that lowering leaves in objects, and so in archives and shared libraries.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use accolade_runtime::abi::STAMP_SECTION;
use object::elf::{ET_DYN, FileHeader64};
use object::read::archive::ArchiveFile;
use object::read::elf::{FileHeader, SectionHeader};
use object::{Endianness, ReadCache, ReadRef};

use super::device;

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

/// What one input of a link holds. One that cannot be read holds nothing, and the linker will say why.
#[derive(Default)]
pub(super) struct Contents {
    pub(super) stamps: Vec<String>,
    /// Its [`device::SECTION`], or those of all its members.
    pub(super) device_code: Vec<u8>,
    pub(super) is_archive: bool,
    pub(super) is_shared: bool,
    /// Objects of `-flto` have no sections yet, so they may hold anything.
    pub(super) has_bitcode: bool,
}

impl Contents {
    pub(super) fn of(path: &Path) -> Contents {
        let mut contents = Contents::default();
        let Ok(file) = &File::open(path).map(ReadCache::new) else { return contents };
        let Ok(archive) = ArchiveFile::parse(file) else {
            contents.add_object(file);
            return contents;
        };
        contents.is_archive = true;
        for member in archive.members().map_while(Result::ok) {
            if !member.is_thin() {
                contents.add_object(file.range(member.file_range().0, member.size()));
            } else if let Ok(file) = File::open(path.with_file_name("").join(OsStr::from_bytes(member.name()))) {
                contents.add_object(&ReadCache::new(file));
            }
        }
        contents
    }

    fn add_object<'data>(&mut self, object: impl ReadRef<'data>) -> Option<()> {
        self.has_bitcode |= object.read_bytes_at(0, BITCODE_MAGIC.len() as u64) == Ok(BITCODE_MAGIC);
        let header = FileHeader64::<Endianness>::parse(object).ok()?;
        let endian = header.endian().ok()?;
        let sections = header.sections(endian, object).ok()?;
        let section = |name: &str| sections.section_by_name(endian, name.as_bytes())?.1.data(endian, object).ok();
        let stamps = section(STAMP_SECTION)?.split(|&byte| byte == 0).filter(|stamp| !stamp.is_empty());
        self.stamps.extend(stamps.map(|stamp| String::from_utf8_lossy(stamp).into_owned()));
        self.is_shared = header.e_type(endian) == ET_DYN;
        self.device_code.extend(section(device::SECTION)?);
        Some(())
    }
}
