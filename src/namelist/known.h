/* The settings of NEMO 3.6 to 5.0 that bear on tracers. */
#ifndef TF_NAMELIST_KNOWN_H
#define TF_NAMELIST_KNOWN_H

/* Lists are words between blanks. */
struct tf_known {
    const char *groups;
    const char *names;      /* the newest, by which it is asked for, and then older ones */
    const char *preset;     /* the reference default since 4.0 */
    const char *preset_3_6; /* if that differs */
    const char *loss;       /* for one that a case cannot hold: said unless it is at its preset, */
    const char *when;       /* or this switch is off */
};

/* Ends with NULL names. */
extern const struct tf_known tf_known_settings[];

/* Groups in which any other setting is reported, besides all &namtra_*; and the names there that
 * change nothing, or only tune what is itself reported. */
extern const char tf_tracer_groups[], tf_idle_names[];

/* Names that only NEMO 3.6 has, and further ones that went before 5.0. */
extern const char tf_names_of_3_6[], tf_names_before_5[];

#endif
