"""Section 3 of the pivot paper in plain Python, with no index: the twin of every fast path."""

import math
from collections import Counter

from pivots.indexer.captions.records import content_id
from pivots.indexer.language.tokenizer import tokenize


class BruteForce:
    def __init__(self, captions, vectors, categories, idf):
        """`captions` are (image, text) pairs, and `idf` maps each of their words to its weight."""
        repeats = Counter()
        self.captions = []
        for image, text, *_ in captions:
            self.captions.append((image, text, set(tokenize(text)), content_id(image, text, str(repeats[image, text]))))
            repeats[image, text] += 1
        images = {image for image, *_ in captions}
        self.vectors = {name: list(map(float, vector)) for name, vector in vectors.items() if name in images}
        self.categories, self.idf = categories, idf

    def pivots(self, method, texts, picture, settings):
        """The (image, caption, score, distance) of each pivot, and whether text stood in for `method`."""
        counts = Counter(word for text in texts[: settings.kn or None] for word in tokenize(text))
        distances = self._images(method, picture, settings)
        scored = []
        for image, text, types, key in self.captions:
            if (picture and image == picture.name) or (distances is not None and image not in distances):
                continue
            text_score = math.fsum(counts[word] * self.idf[word] for word in types) / max(len(types), 1)
            distance = distances[image] if distances else 0
            if text_score > 0:
                rank = round(distance - math.log(text_score), 9), key
                pivot = (
                    image or None,
                    text,
                    text_score * math.exp(-distance),
                    distance if method == "cnn" else None,
                )
                scored.append((rank, pivot))
        if not scored and method != "txt":
            return self.pivots("txt", texts, picture, settings)[0], True
        return [pivot for _, pivot in sorted(scored)[: settings.km]], False

    def _images(self, method, picture, settings):
        if method == "txt":
            return None
        if method == "hca":
            wanted = picture.categories if picture else None
            return {name: 0 for name, shown in self.categories.items() if shown and shown == wanted}
        if picture is None or picture.vector is None:
            return {}
        query = picture.vector.tolist()
        distances = {name: math.dist(vector, query) for name, vector in self.vectors.items() if name != picture.name}
        nearest = sorted(distances, key=lambda name: (round(distances[name], 9), content_id(name)))
        return {n: distances[n] for n in nearest[: settings.neighbours or None] if distances[n] < settings.radius}

    def relevance(self, text, pivots):
        captions = [tokenize(caption) for _, caption, _, _ in pivots]
        shared = sum(self.idf[word] for caption in captions for word in tokenize(text) if word in set(caption))
        return shared / max(sum(map(len, captions)), 1)
