! A clause on a common block covers its scalars, also if the block has initial values.
block data
  integer(2) :: small
  real(8) :: wide
  common /filled/ small, wide
  data small /1/
end

program common_blocks
  integer :: count, other, cells(4)
  integer(2) :: small
  real(8) :: wide
  common /plain/ count, cells
  common /filled/ small, wide
  common /unnamed/ other
  count = 1
  other = 1
  !$acc data copy(/plain/, /filled/)
  !$acc serial
  count = count + 1
  cells = count
  wide = small + 1
  other = 2
  !$acc end serial
  !$acc end data
  !$acc serial
  count = 9
  !$acc end serial
  if (count /= 2 .or. any(cells /= 2) .or. wide /= 2 .or. other /= 1) error stop ! accolade: allow(stale-host)
  print '(a)', 'ok'
end
