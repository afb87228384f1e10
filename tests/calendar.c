/* Calendars and units, against known dates and the C library's calendar. */
#include "io/units.h"
#include "support.h"

static double at(const char *date, enum tf_calendar calendar)
{
    struct tf_error err;
    double time = NAN;
    if (tf_date_parse(date, calendar, &time, &err) != TF_OK)
        fail_msg("%s", err.message);
    return time;
}

TEST(gregorian_dates_match_the_c_library)
{
    for (int n = 0; n < 2000; n++) {
        const time_t unix_time = (time_t)((uniform() - 0.12) * 2.4e11);
        char expected[32];
        strftime(expected, sizeof expected, "%Y-%m-%d %H:%M:%S", gmtime(&unix_time));
        const double time = (double)unix_time - 946684800;
        assert_string_equal(tf_date_text(&pool, TF_PROLEPTIC, time), expected);
        assert_true(at(expected, TF_PROLEPTIC) == time);
    }
}

TEST(every_calendar_reads_back_what_it_writes)
{
    for (int calendar = TF_STANDARD; calendar <= TF_360_DAY; calendar++)
        for (int n = 0; n < 2000; n++) {
            const double time = floor((uniform() - 0.7) * 2e11);
            assert_true(at(tf_date_text(&pool, calendar, time), calendar) == time);
        }
}

TEST(centuries_have_their_lengths)
{
    const double days[] = {36524, 36524, 36525, 36500, 36600, 36000};
    for (int calendar = TF_STANDARD; calendar <= TF_360_DAY; calendar++)
        assert_near(at("2000-01-01", calendar) - at("1900-01-01", calendar),
                    days[calendar] * TF_DAY, 0);
    assert_near(at("1582-10-15", TF_STANDARD) - at("1582-10-04", TF_STANDARD), TF_DAY, 0);
    assert_near(at("1917-10-25", TF_JULIAN), at("1917-11-07", TF_STANDARD), 0);
    assert_near(at("0001-07-01", TF_360_DAY) - at("1900-01-01", TF_360_DAY), -59050944000, 0);
}

TEST(dates_are_read_as_files_write_them)
{
    const char *const noon[] = {"1950-01-01 12:00:00",    "1950-1-1 12",
                                "1950-01-01T12:00:00Z",   "1950-JAN-01 12:00:00.000",
                                "1950-01-01 06:00 -6:00", "1950-01-01 17:30:00+0530",
                                "1950-01-01 12:00:00 UTC"};
    for (int n = 0; n < TF_COUNT(noon); n++)
        assert_near(at(noon[n], TF_STANDARD), at("1950", TF_STANDARD) + TF_DAY / 2, 0);

    const char *const wrong[] = {
        "",           "noon",        "2001-02-29",          "1582-10-10",
        "2000-13-01", "2000-01-00",  "01/02/2000",          "2000-01-01 25:00",
        "20000101",   "2000-01-1.5", "2000-01-01 12:00 EST"};
    for (int n = 0; n < TF_COUNT(wrong); n++)
        assert_int_equal(tf_date_parse(wrong[n], TF_STANDARD, &(double){0}, &(struct tf_error){""}),
                         TF_EINPUT);
    assert_near(at("2001-02-30", TF_360_DAY), at("2001-03-01", TF_360_DAY) - TF_DAY, 0);
}

TEST(months_and_years_follow_the_calendar)
{
    const struct tf_span month = {.months = 1};
    assert_near(tf_span_from(at("2020-02-01", TF_STANDARD), month, 1, TF_STANDARD), 29 * TF_DAY, 0);
    assert_near(tf_span_from(at("2020-01-31 06:00", TF_STANDARD), month, 1, TF_STANDARD),
                29 * TF_DAY, 0);
    assert_near(tf_span_from(at("2020-01-31", TF_STANDARD), month, 2, TF_STANDARD), 60 * TF_DAY, 0);
    assert_near(tf_span_from(at("0001-01-01", TF_360_DAY), month, 18.5, TF_360_DAY), 555 * TF_DAY,
                0);
}

TEST(units_convert_within_their_kind_only)
{
    struct tf_conversion c;
    struct tf_span span;
    assert_int_equal(tf_units_load(&(struct tf_error){""}), TF_OK);
    assert_true(tf_units_convert("CM/S", "m s-1", 0, &c));
    assert_near(c.scale, 0.01, 1e-17);
    assert_true(tf_units_convert("K", "degC", 0, &c));
    assert_near(c.offset, -273.15, 1e-12);
    assert_true(tf_units_convert("kg/year", "kg/s", 30 * TF_DAY, &c));
    assert_near(c.scale * 360 * TF_DAY, 1, 1e-15);
    assert_false(tf_units_convert("m3/s", "m/s", 0, &c));
    assert_false(tf_units_convert("Hz", "s", 0, &c));
    assert_true(tf_units_span("kyr", &span));
    assert_near(span.months, 12000, 0);
    assert_true(tf_units_span("h", &span));
    assert_near(span.seconds, 3600, 0);
    assert_false(tf_units_span("m", &span));
}

RUN_TESTS(T(gregorian_dates_match_the_c_library), T(every_calendar_reads_back_what_it_writes),
          T(centuries_have_their_lengths), T(dates_are_read_as_files_write_them),
          T(months_and_years_follow_the_calendar), T(units_convert_within_their_kind_only))
