! Two ranks exchange a buffer that a kernel wrote. BINDING is mpi or mpi_f08.
module scenario
    use iso_c_binding
    type(c_ptr), bind(c) :: pinned
    interface
        subroutine start_device() bind(c)
        end subroutine
        subroutine guard_pinned(value) bind(c)
            import
            integer(c_int), value :: value
        end subroutine
    end interface
end module

program exchange
    use BINDING
    use scenario
    integer, parameter :: words = 262144
    integer, pointer, contiguous :: buffer(:)
    integer :: rank, round, error
    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call start_device()
    call c_f_pointer(pinned, buffer, [words])
    do round = 1, 4
        call guard_pinned(round + rank)
        call MPI_Sendrecv_replace(buffer, words, MPI_INTEGER, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD, &
                                  MPI_STATUS_IGNORE, error)
        if (buffer(1) /= round + 1 - rank) error stop
    end do
    call MPI_Finalize(error)
end program
