//! The changes to the data environment that only API routines make.

use super::{Environment, Mapping};
use crate::device::DevicePtr;
use crate::finding::{Finding, Kind};
use crate::memory::Span;
use crate::site::Mention;

impl Environment {
    /// `acc_map_data`: makes device memory of the program's own the copy of `host`.
    pub(crate) fn map_to(&mut self, host: Span, device: DevicePtr, origin: Mention) -> Result<(), Finding> {
        let invalid = |message| Finding::new(Kind::InvalidArgument, origin.site, message);
        if host.is_empty() || host.start == 0 || device.address() == 0 {
            return Err(invalid("`acc_map_data` needs two addresses and a length"));
        }
        if let Some((_, other)) = self.table.find(&host) {
            let note = format!("`{}` was mapped here", other.origin.name);
            return Err(invalid("`acc_map_data` was given data that is already present").note(other.origin.site, note));
        }
        let key = self.table.insert(Mapping { borrowed: true, ..Mapping::new(host, device, origin) });
        self.sanitize(key, |sanitizer, mapping| sanitizer.mapped(mapping, true));
        Ok(())
    }

    /// `acc_unmap_data`: undoes `acc_map_data`, and leaves the device memory to the program.
    pub(crate) fn unmap_from(&mut self, host: usize, origin: Mention) -> Result<(), Finding> {
        let message = match self.table.find(&(host..host)).filter(|(_, at)| at.borrowed && at.host.start == host) {
            None => "`acc_unmap_data` was given an address that `acc_map_data` did not map",
            Some((_, mapping)) if mapping.structured > 0 => "`acc_unmap_data` was given data that a region still holds",
            Some((key, _)) => {
                self.remove(key);
                return Ok(());
            }
        };
        Err(Finding::new(Kind::InvalidArgument, origin.site, message))
    }

    /// `acc_shutdown`: ends every mapping that no region or declaration holds.
    pub(crate) fn shut_down(&mut self) {
        let unheld = self.table.iter().filter(|(_, mapping)| mapping.structured == 0);
        for key in unheld.map(|(key, _)| *key).collect::<Vec<_>>() {
            self.remove(key);
        }
    }
}
