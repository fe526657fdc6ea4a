program images
  use iso_fortran_env
  type(team_type) :: team
  integer :: i, stat
  real :: x(4)
  character(40) :: why
  i = this_image() + num_images() + team_number() + num_images(team_number=1)
  sync all (stat=stat, errmsg=why)
  sync images (*)
  sync images ([1, 2], stat=stat)
  sync memory
  call co_sum(x); call co_max(x, result_image=1, stat=stat); call co_min(x, errmsg=why); call co_broadcast(x, 1)
  form team (1, team, new_index=2, stat=stat)
  change team (team, stat=stat)
    i = this_image(team) + team_number(team) + num_images(team)
    sync team (team)
  end team (stat=stat)
  change team (team)
  end team
  team = get_team(); team = get_team(parent_team)
end
