//! Tracks with a momentum, and vertices. Lengths are in mm and momenta in MeV.

hadrix_abi::shared_struct! {
    /// A collision.
    #[non_exhaustive]
    pub struct PrimaryVertex {
        /// Horizontal position.
        pub x: f32,
        /// Vertical position.
        pub y: f32,
        /// Position along the beam.
        pub z: f32,
        /// The covariance of the position: xx, xy, yy, xz, yz and zz.
        pub covariance: [f32; 6],
        /// The weighted sum of its tracks' chi-squares.
        pub chi2: f32,
        /// Its number of tracks.
        pub n_tracks: u32,
    }

    /// A VELO-UT or long track. Its line is that at the point closest to the beam.
    #[non_exhaustive]
    pub struct Track {
        /// The momentum.
        pub p: f32,
        /// The momentum across the beam.
        pub pt: f32,
        /// The horizontal momentum.
        pub px: f32,
        /// The vertical momentum.
        pub py: f32,
        /// The momentum along the beam.
        pub pz: f32,
        /// The pseudorapidity.
        pub eta: f32,
        /// The azimuth.
        pub phi: f32,
        /// 1 or -1.
        pub charge: f32,
        /// The charge over the momentum.
        pub qop: f32,
        /// Its error.
        pub qop_error: f32,
        /// Horizontal position.
        pub x: f32,
        /// Vertical position.
        pub y: f32,
        /// Position along the beam.
        pub z: f32,
        /// dx/dz.
        pub tx: f32,
        /// dy/dz.
        pub ty: f32,
        /// The variance of x, and of y.
        pub variance: f32,
        /// The covariance of x and tx, and of y and ty.
        pub covariance: f32,
        /// The variance of tx, and of ty.
        pub slope_variance: f32,
        /// The chi-square of the Kalman fit of its VELO hits.
        pub chi2: f32,
        /// Its degrees of freedom.
        pub ndof: u32,
        /// Roughly the logarithm of the odds that its parts are of one particle.
        pub quality: f32,
        /// The distance from its primary vertex, or NaN if the event has none.
        pub ip: f32,
        /// The chi-square of that distance. Its primary vertex is the one for which this is least.
        pub ip_chi2: f32,
        /// The z of its primary vertex.
        pub pv_z: f32,
        /// 1 if the muon stations have the hits that its momentum calls for.
        pub is_muon: u32,
        /// Its number of VELO hits.
        pub n_velo_hits: u32,
        /// Its number of UT hits.
        pub n_ut_hits: u32,
        /// Its number of SciFi hits.
        pub n_scifi_hits: u32,
        /// Its number of muon hits: none unless it is a muon.
        pub n_muon_hits: u32,
        /// For a long track, x, y, tx and ty at z = 9,400 mm, behind the SciFi.
        pub downstream: [f32; 4],
        /// Its VELO track, counted within the event.
        pub velo_track: u32,
        /// Where that track's IDs start on the device. It is 0 on the host.
        #[doc(hidden)]
        pub first_velo_id: u32,
    }

    /// Two tracks, fitted to a common point.
    #[non_exhaustive]
    pub struct Vertex {
        /// Horizontal position.
        pub x: f32,
        /// Vertical position.
        pub y: f32,
        /// Position along the beam.
        pub z: f32,
        /// The error of x.
        pub x_error: f32,
        /// The error of y.
        pub y_error: f32,
        /// The error of z.
        pub z_error: f32,
        /// The fit's chi-square, with one degree of freedom.
        pub chi2: f32,
        /// The least distance between the tracks.
        pub doca: f32,
        /// The sum of their momenta.
        pub p: f32,
        /// That across the beam.
        pub pt: f32,
        /// The sum of their charges.
        pub charge: f32,
        /// The distance from its primary vertex. It and the next six are NaN if the event has none.
        pub fd: f32,
        /// The chi-square of that distance. Its primary vertex is the one for which this is least.
        pub fd_chi2: f32,
        /// The pseudorapidity of the flight from there.
        pub eta: f32,
        /// The cosine of the angle between the flight and the momentum.
        pub dira: f32,
        /// The mass of two pions, corrected for the momentum across the flight.
        pub mcor: f32,
        /// The distance of the primary vertex from the line of the momentum.
        pub ip: f32,
        /// The z of its primary vertex.
        pub pv_z: f32,
        /// Its tracks, counted within the event.
        pub tracks: [u32; 2],
        /// Where the event's tracks start on the device. It is 0 on the host.
        #[doc(hidden)]
        pub first_track: u32,
        /// The track with the greater charge, or else the greater transverse momentum.
        pub first: Track,
        /// The other.
        pub second: Track,
    }
}
