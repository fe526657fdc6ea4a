! What kernels call in place of flang's run-time library, under the same names and with the same arguments.
!
! `accolade` compiles it once, as it compiles device code. Three rules hold here:
! - `logical(1)` becomes LLVM's `i1`, which is how flang passes C's `bool`, and is used for nothing else.
! - Raw text is an array of `integer(1)`, because flang passes a length with `character` even under `bind(c)`.
! - Nothing may itself need that library, so arrays are handled in loops.
#include "ending.f90"
#include "memory.f90"
#include "descriptors.f90"
#include "assignment.f90"
#include "allocation.f90"
#include "temporaries.f90"
#include "strings.f90"
#include "transformations.f90"
#include "reductions.f90"
#include "math.f90"
#include "decimals.f90"
#include "formats.f90"
#include "editing.f90"
#include "output.f90"
