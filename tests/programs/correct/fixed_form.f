C     Fixed form: split words, shared labels, Hollerith text, sequence
C     fields and long names in clauses.
      PROGRAM FIXED
      INTEGER ARRAY_WITH_A_NAME_THAT_IS_TOO_LONG_FOR_ONE_LINE(4, 3), S
      DATA S /0/, K /4H'!; /
C$ACC PARALLEL LOOP COLL                                                FIX00010
C$ACC&APSE(2) REDUCTION(+:S)
*$ACC+COPYOUT(ARRAY_WITH_A_NAME_THAT_IS_TOO_LONG_FOR_ONE_LINE(:,1:3))
      D O 1 0 J = 1, 3
      DO10I=1,
     &  4
      S = S + I
   10 ARRAY_WITH_A_NAME_THAT_IS_TOO_LONG_FOR_ONE_LINE(I, J) = J
!$ACC ENDPARALLELLOOP
      IF (S .NE. 30) STOP 1
      IF (SUM(ARRAY_WITH_A_NAME_THAT_IS_TOO_LONG_FOR_ONE_LINE) .NE. 24)
     &  STOP 2
      PRINT '(A)', 'ok'
      END
