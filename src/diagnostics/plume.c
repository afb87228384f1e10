#include "diagnostics/plume.h"

#include "base/numbers.h"

#include <math.h>

#define REACH 5 /* diffusion lengths, beyond which an image adds under 1e-10 */

/* With heights stretched so that one K serves, each image at a distance R adds
 *     Q / (8 pi K R) sum over both signs of exp((p +- w R) / 2 K) erfc((R +- w t) / sqrt(4 K t)),
 * where w is the wind's speed, and p its product with the way from the source. */
double tf_plume_value(const struct tf_plume *plume, double x, double y, double height)
{
    const double east = x - plume->x, north = y - plume->y, k = plume->kxy,
                 stretch = sqrt(k / plume->kz);
    const double speed = hypot(plume->u, plume->v), along = plume->u * east + plume->v * north,
                 spread = sqrt(4 * k * plume->time);
    const int images = 1 + (int)fmin(1000, REACH * spread / (2 * plume->top * stretch));
    double sum = 0;
    for (int n = -images; n <= images; n++)
        for (int side = -1; side <= 1; side += 2) {
            const double up = stretch * (height - side * plume->height - 2 * n * plume->top);
            const double distance = sqrt(east * east + north * north + up * up);
            for (int sign = -1; sign <= 1; sign += 2) {
                const double front = erfc((distance + sign * speed * plume->time) / spread);
                sum += front > 1e-300
                           ? exp((along + sign * speed * distance) / (2 * k)) * front / distance
                           : 0;
            }
        }
    return plume->rate * stretch / (8 * TF_PI * k) * sum;
}
