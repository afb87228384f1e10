/* The standard atmosphere: 288.15 K at the ground, 6.5 K colder each km, and 216.65 K above 11 km.
 */
#ifndef TF_GRID_AIR_H
#define TF_GRID_AIR_H

#include <math.h>

#define TF_STANDARD_GRAVITY 9.80665 /* [m/s2] */
#define TF_STANDARD_PRESSURE 101325.0
#define TF_GAS_CONSTANT 287.053 /* of dry air [J/(kg K)] */

#define TF_TROPOPAUSE 11000.0
#define TF_TROPOSPHERE_HEIGHT (288.15 / 0.0065) /* at which it would reach 0 K */
#define TF_TROPOSPHERE_POWER (TF_STANDARD_GRAVITY / (TF_GAS_CONSTANT * 0.0065))
#define TF_STRATOSPHERE_HEIGHT (TF_GAS_CONSTANT * 216.65 / TF_STANDARD_GRAVITY)

/* The pressure at a height, over that at the ground. */
static inline double tf_air_ratio(double height)
{
    return pow(1 - fmin(height, TF_TROPOPAUSE) / TF_TROPOSPHERE_HEIGHT, TF_TROPOSPHERE_POWER) *
           exp(-fmax(height - TF_TROPOPAUSE, 0) / TF_STRATOSPHERE_HEIGHT);
}

/* At a pressure [kg/m3]. */
static inline double tf_air_density(double pressure)
{
    const double temperature =
        288.15 * pow(pressure / TF_STANDARD_PRESSURE, 1 / TF_TROPOSPHERE_POWER);
    return pressure / (TF_GAS_CONSTANT * fmax(temperature, 216.65));
}

#endif
