      subroutine sweep(a, n)
      real a(n)
c$acc parallel loop
c$acc&copy(a(1:n))
      do 10 i = 1, n
         a(i) = 0
   10 continue
*$acc serial present(a)
      a(1) = 1
!$acc end serial
      end
