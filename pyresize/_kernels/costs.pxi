# Every constant of the planners' cost models; `Costs` in interface.pxd says what each is.
#
# They suit AMD's Zen 5 on avx512 and Zen 3 on avx2; neon has never been timed. `python -m benchmarks.costs` times both
# forms of the horizontal pass on this CPU, and fits the constants that choose between them. The others are rough.

cdef Costs costs = Costs(
    windowed_real_window=1.2 if SEGMENTS == 1 else 2.1,
    windowed_real_tap=0.6 if SEGMENTS == 1 else 0,
    windowed_real_table=0.75,
    windowed_integer_tap=0.3,
    converted_sample=1.5,
    transposed_real_sample=1.2 + VECTOR_BYTES / 28.0,
    transposed_real_tap=1.15,
    transposed_real_lone_tap=1.7,

    narrow_products=1.6 if GROUP == 4 else 0.5,
    wide_products=2.4 if GROUP == 4 else 0.9,
    windowed_window=1.1 if GROUP == 4 else 1.6,
    windowed_third_window=1 if GROUP == 4 else 0,
    windowed_table=0.75 if GROUP == 4 else 1.5,
    windowed_vector=1.5 if GROUP == 4 else 2.2,
    windowed_far=1.25,
    transposed_sample=0.96 if GROUP == 4 else 1.25,
    transposed_spare_taps=2.5 if GROUP == 4 else 0.5,
    transposed_tap=0.4 if GROUP == 4 else 0.5,
    transposed_lone_tap=0.4 if GROUP == 4 else 0.7,
    transposed_vector=4.8 if GROUP == 4 else 2.5,

    pixelwise_pixel=2.5,
    pixelwise_tap=1.6,
    planned_window=30 if SEGMENTS == 1 else 12,
    planned_tap=2,

    whole_cell=1.2,
    odd_cell=1.8,
    transposed_byte=1.5 / 16,
    permuted_plan=200,
    permuted_unit=2.5,
    permuted_period=3,
    permuted_window=2 if VECTOR_BYTES > 16 else 1,
    padded_row=20,
    padded_run_byte=0.03,
    padded_cell=0.6,

    moved_byte=0.025,
    single_tap=0.02,
    double_tap=0.0625,
    tabulated_tap=0.6,
    copied_byte=0.03,
    copied_block=5,
    warped_pixel=0.25,
    warped_byte=0.04,
    spline_sample=1.2,
    worth_releasing_gil=2e3,
    worth_a_thread=70e3,
    worth_another_part=1.5e6,
)


def get_costs() -> dict:
    return costs


def set_costs(Costs fitted) -> None:
    """For fitting them. Plans that are kept stay as they are."""
    global costs
    costs = fitted
