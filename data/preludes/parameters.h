/* The type of the parameter @I of the function @F. */
template <int I, class F> struct ulp_nth;
template <class A, class... B> struct ulp_nth<0, void (*) (A, B...)>
{
  typedef A type;
};
template <int I, class A, class... B>
struct ulp_nth<I, void (*) (A, B...)> : ulp_nth<I - 1, void (*) (B...)>
{
};
template <int I, class F> using ulp_parameter = typename ulp_nth<I, F>::type;

/* Tells a kernel from a library function of the same name, which gives a value. */
template <class... A> auto ulp_as_kernel (void (*kernel) (A...)) -> decltype (kernel);
