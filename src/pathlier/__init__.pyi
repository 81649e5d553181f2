# The public names. __init__.py loads each on first use.
from . import plots as plots
from .biomarker.classifier import KTSPClassifier as KTSPClassifier
from .biomarker.model import Biomarker as Biomarker
from .biomarker.model import load_biomarker as load_biomarker
from .biomarker.validation import train_biomarker as train_biomarker
from .data import Classes as Classes
from .data import Cohort as Cohort
from .data import Continuous as Continuous
from .data import Contrast as Contrast
from .data import GeneSets as GeneSets
from .data import Layer as Layer
from .data import Survival as Survival
from .datasets.planting import Effect as Effect
from .datasets.planting import plant as plant
from .datasets.public import fetch as fetch
from .datasets.simulation import simulate_cohort as simulate_cohort
from .errors import InputError as InputError
from .errors import PathlierError as PathlierError
from .graph.analysis import graph_analysis as graph_analysis
from .graph.classifier import GraphClassifier as GraphClassifier
from .io.cohort import read_cohort as read_cohort
from .io.gene_lists import read_drug_targets as read_drug_targets
from .io.gene_sets import read_gene_sets as read_gene_sets
from .outliers.analysis import outlier_analysis as outlier_analysis
from .outliers.comparison import compare_callers as compare_callers
from .outliers.sweep import offset_sweep as offset_sweep
from .scores.scorer import PathwayScorer as PathwayScorer
from .scores.scoring import score_pathways as score_pathways
from .study.combining import combine_studies as combine_studies
from .study.results import Study as Study
from .study.results import load_study as load_study
from .study.running import run_study as run_study

__version__: str
