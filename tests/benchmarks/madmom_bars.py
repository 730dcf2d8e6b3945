"""madmom's downbeat tracker, as a peer. It runs in madmom's own Python:

    python madmom_bars.py SOUND.npy OUT.beats

The sound is mono float32 at 44,100 Hz. It prints the seconds of CPU that tracking took, after imports.
"""

import sys
import time

import numpy as np

if __name__ == "__main__":
    from madmom.features.downbeats import DBNDownBeatTrackingProcessor, RNNDownBeatProcessor

    samples = np.load(sys.argv[1])
    network, decoder = RNNDownBeatProcessor(), DBNDownBeatTrackingProcessor(beats_per_bar=[3, 4], fps=100)
    start = time.process_time()
    beats = decoder(network(samples))
    print(time.process_time() - start)
    np.savetxt(sys.argv[2], np.reshape(beats, (-1, 2)), fmt=["%.3f", "%d"], delimiter="\t")
