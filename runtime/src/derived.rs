//! Reading flang's descriptions of derived types, which are laid out as its module `__fortran_type_info` says.

use crate::descriptor::Descriptor;
use crate::memory;

/// In a type: its size in bytes, and the descriptor of its components.
const SIZE: usize = 88;
const COMPONENTS: usize = 232;

const COMPONENT_LEN: usize = 256;
/// In a component: how it is stored, where it lies in its parent, and the descriptors of its type and of its bounds.
const GENRE: usize = 24;
const OFFSET: usize = 32;
const TYPE: usize = 56;
const BOUNDS: usize = 160;
/// The genre of a component that lies in its parent. All others have a descriptor there.
const DATA: u8 = 1;
/// A bound is a word for its kind, and one for its value.
const BOUND_LEN: usize = 16;

/// The address of a description.
#[derive(Clone, Copy)]
pub(crate) struct DerivedType(usize);

impl DerivedType {
    pub(crate) fn at(address: usize) -> Option<DerivedType> {
        (address != 0).then_some(DerivedType(address))
    }

    pub(crate) fn size(self) -> usize {
        memory::read_address(self.0 + SIZE)
    }

    /// Where the descriptors of allocatables and pointers lie in an object, those of its components included.
    pub(crate) fn descriptors(self) -> Vec<usize> {
        let mut offsets = Vec::new();
        for component in Descriptor(self.0 + COMPONENTS).whole().span().step_by(COMPONENT_LEN) {
            let offset = memory::read_address(component + OFFSET);
            if memory::bytes(component + GENRE, 1) != [DATA] {
                offsets.push(offset);
            } else if let Some(inner) = DerivedType::at(memory::read_address(component + TYPE)) {
                let starts = (0..elements(component)).map(|element| offset + element * inner.size());
                for within in inner.descriptors() {
                    offsets.extend(starts.clone().map(|start| start + within));
                }
            }
        }
        offsets
    }
}

/// The number of elements in a component that lies in its parent.
fn elements(component: usize) -> usize {
    let bound = |at: usize| memory::read_address(at + size_of::<usize>()) as isize;
    let dimensions = Descriptor(component + BOUNDS).whole().span().step_by(2 * BOUND_LEN);
    dimensions.map(|lower| (bound(lower + BOUND_LEN) - bound(lower) + 1).max(0) as usize).product()
}
