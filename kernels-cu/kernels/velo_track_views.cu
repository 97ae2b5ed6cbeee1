// Builds the views of the VELO tracks. See hx::build_views.
#include "hadrix/velo/track_view.cuh"

HX_VIEW_KERNEL(velo_track_views, hx::velo::TrackView)
