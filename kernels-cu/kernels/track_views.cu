// Builds the views of VELO-UT tracks, long tracks and vertices. See hx::build_views.
#include "hadrix/tracks/views.cuh"

HX_VIEW_KERNEL(track_views, hx::tracks::TrackView)
HX_VIEW_KERNEL(vertex_views, hx::tracks::VertexView)
