! The peer of the example `plume`: the same step in plain Fortran, column by column, with van Leer's
! face value for the spline. Arrays are F(K,I,J), and the whole field is copied at the end of a step.
!
!   plume [n=256] [nz=32] [steps=500] [xmin=-25000] [xmax=25000] [spread=1] [order=0]
!
! The run ends at t = 3000 s. spread=0 puts the whole source into one cell, and order=1 makes the loops
! follow memory.
program plume_baseline
  implicit none
  integer, parameter :: dp = kind(1d0)
  real(dp), parameter :: pi = 4*atan(1d0), height = 600, time_fin = 3000
  real(dp), parameter :: u = 1, v = 1, w = 0, kxy = 100, kz = 100, rate = 1
  real(dp), parameter :: xs = 350, ys = 350, zs = 6.06d0
  real(dp), parameter :: alpha = 0, ground = 0   ! Robin condition at the ground
  real(dp), allocatable :: f(:,:,:), f0(:,:,:), e_old(:,:,:), p(:), q(:), sx(:), sy(:), sz(:)
  real(dp) :: xmin, xmax, dx, dz, tau, ab_new, ab_old, t0, t1
  integer :: n, nz, steps, spread, order, step, i, j

  n = nint(argument(1, 256d0)); nz = nint(argument(2, 32d0)); steps = nint(argument(3, 500d0))
  xmin = argument(4, -25000d0); xmax = argument(5, 25000d0)
  spread = nint(argument(6, 1d0)); order = nint(argument(7, 0d0))
  if (n < 4 .or. nz < 2 .or. steps < 1 .or. xmin >= xs .or. xmax <= xs) error stop 'bad arguments'
  dx = (xmax - xmin)/n; dz = height/nz; tau = time_fin/steps
  allocate(f(-1:nz+2, -1:n+2, -1:n+2), f0(-1:nz+2, -1:n+2, -1:n+2), e_old(nz, n, n), source=0d0)
  allocate(p(0:nz), q(0:nz))
  sx = shares((xs - xmin)/dx, n); sy = shares((ys - xmin)/dx, n); sz = shares(zs/dz, nz)

  call cpu_time(t0)
  do step = 1, steps
    ab_new = merge(1d0, 1.5d0, step == 1); ab_old = 1 - ab_new
    if (order == 0) then
      do i = 1, n
        do j = 1, n
          call tdma(i, j)
        end do
      end do
    else
      do j = 1, n
        do i = 1, n
          call tdma(i, j)
        end do
      end do
    end if
    f0(:,:,:) = f(:,:,:)
  end do
  call cpu_time(t1)
  print '(a,i0,a,i0,a,i0,a,i0,a,f8.3,a,f7.2,a)', 'grid ', n, 'x', n, 'x', nz, ', steps ', steps, ':', &
    t1 - t0, ' s,', 1d9*(t1 - t0)/(real(n, dp)**2*nz*steps), ' ns per cell and step'
  call report()

contains

  real(dp) function argument(position, default)
    integer, intent(in) :: position
    real(dp), intent(in) :: default
    character(40) :: text
    argument = default
    if (command_argument_count() < position) return
    call get_command_argument(position, text)
    read(text, *) argument
  end function

  ! Fraction of the source in each cell along one axis; s is its position in cell widths.
  function shares(s, m) result(share)
    real(dp), intent(in) :: s
    integer, intent(in) :: m
    real(dp) :: share(m)
    integer :: l
    share = [(max(0d0, 1 - abs(min(max(s, 0.5d0), m - 0.5d0) - (l - 0.5d0))), l = 1, m)]
    if (spread == 0) share = [(merge(1d0, 0d0, l == int(s) + 1), l = 1, m)]
  end function

  ! Advective flux through the face between b and c, for four consecutive cells a, b, c, d.
  pure real(dp) function flux(vel, a, b, c, d)
    real(dp), intent(in) :: vel, a, b, c, d
    if (vel >= 0) then
      flux = vel*(b + half_slope(b - a, c - b))
    else
      flux = vel*(c - half_slope(d - c, c - b))
    end if
  end function

  pure real(dp) function half_slope(l, r)
    real(dp), intent(in) :: l, r
    half_slope = 0
    if (l*r > 0) half_slope = l*r/(l + r)
  end function

  subroutine tdma(i, j)
    integer, intent(in) :: i, j
    real(dp) :: c, e, rhs, r, pivot, robin
    integer :: k
    r = 0.5d0*tau*kz/dz**2
    robin = 0.5d0*alpha*dz/kz
    p(0) = (1 - robin)/(1 + robin); q(0) = 2*robin*ground/(1 + robin)
    do k = 1, nz
      c = f0(k,i,j)
      e = (flux(u, f0(k,i-2,j), f0(k,i-1,j), c, f0(k,i+1,j)) - flux(u, f0(k,i-1,j), c, f0(k,i+1,j), f0(k,i+2,j)) &
         + flux(v, f0(k,i,j-2), f0(k,i,j-1), c, f0(k,i,j+1)) - flux(v, f0(k,i,j-1), c, f0(k,i,j+1), f0(k,i,j+2)))/dx &
        + (flux(w, f0(k-2,i,j), f0(k-1,i,j), c, f0(k+1,i,j)) - flux(w, f0(k-1,i,j), c, f0(k+1,i,j), f0(k+2,i,j)))/dz &
        + kxy*(f0(k,i-1,j) + f0(k,i+1,j) + f0(k,i,j-1) + f0(k,i,j+1) - 4*c)/dx**2 &
        + rate*sx(i)*sy(j)*sz(k)/(dx*dx*dz)
      rhs = c + tau*(ab_new*e + ab_old*e_old(k,i,j)) + r*(f0(k-1,i,j) - 2*c + f0(k+1,i,j))
      e_old(k,i,j) = e
      pivot = 1 + 2*r - r*p(k-1)
      p(k) = r/pivot
      q(k) = (rhs + r*q(k-1))/pivot
    end do
    f(nz+1,i,j) = q(nz)/(1 - p(nz))
    do k = nz, 0, -1
      f(k,i,j) = p(k)*f(k+1,i,j) + q(k)
    end do
    f(-1,i,j) = f(0,i,j); f(nz+2,i,j) = f(nz+1,i,j)
    if (i == 1) call radiate(i, j, -1, 0, -u)
    if (i == n) call radiate(i, j, 1, 0, u)
    if (j == 1) call radiate(i, j, 0, -1, -v)
    if (j == n) call radiate(i, j, 0, 1, v)
  end subroutine

  ! Radiation condition for the ghost columns beyond (i,j); the outer field is zero.
  subroutine radiate(i, j, di, dj, outward)
    integer, intent(in) :: i, j, di, dj
    real(dp), intent(in) :: outward
    real(dp) :: cr
    cr = min(1d0, max(0d0, outward*tau/dx))
    f(:,i+di,j+dj) = (1 - cr)*f0(:,i+di,j+dj) + cr*f0(:,i,j)
    f(:,i+2*di,j+2*dj) = f(:,i+di,j+dj)
  end subroutine

  ! Continuous point source in a uniform wind between two reflecting planes (needs kxy = kz).
  real(dp) function exact(x, y, z)
    real(dp), intent(in) :: x, y, z
    real(dp) :: speed, along, r, s, a, b
    integer :: m, side
    speed = hypot(u, v); along = u*(x - xs) + v*(y - ys); s = 2*sqrt(kxy*time_fin)
    exact = 0
    do m = -6, 6
      do side = -1, 1, 2
        r = sqrt((x - xs)**2 + (y - ys)**2 + (z - side*zs - 2*m*height)**2)
        a = (r - speed*time_fin)/s; b = (r + speed*time_fin)/s
        exact = exact + rate/(8*pi*kxy*r)*(exp((along - speed*r)/(2*kxy))*erfc(a) &
                                         + exp((along + speed*r)/(2*kxy) - b*b)*erfc_scaled(b))
      end do
    end do
  end function

  ! Errors at cell centres between 1 km and 10 km (horizontally) from the singular source.
  subroutine report()
    real(dp) :: x, y, ref, err, s1, s2, r1, r2, smax, rmax
    integer :: i, j, k
    s1 = 0; s2 = 0; r1 = 0; r2 = 0; smax = 0; rmax = 0
    do j = 1, n
      do i = 1, n
        x = xmin + (i - 0.5d0)*dx; y = xmin + (j - 0.5d0)*dx
        if (hypot(x - xs, y - ys) < 1000 .or. hypot(x - xs, y - ys) > 10000) cycle
        do k = 1, nz
          ref = exact(x, y, (k - 0.5d0)*dz); err = abs(f(k,i,j) - ref)
          s1 = s1 + err; s2 = s2 + err**2; smax = max(smax, err)
          r1 = r1 + ref; r2 = r2 + ref**2; rmax = max(rmax, ref)
        end do
      end do
    end do
    print '(a,3es11.3)', 'relative error L1, L2, max:', s1/r1, sqrt(s2/r2), smax/rmax
    print '(a,es11.3,a,es11.3,a,es14.6)', 'mass/emitted - 1:', sum(f(1:nz,1:n,1:n))*dx*dx*dz/(rate*time_fin) - 1, &
      ', min', minval(f(1:nz,1:n,1:n)), ', max', maxval(f(1:nz,1:n,1:n))
    print '(a,es14.6)', 'exact at (1350, 1350, 10):', exact(1350d0, 1350d0, 10d0)
  end subroutine
end program
