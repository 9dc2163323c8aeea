"""Language models by their pydantic-ai names."""

from pydantic_ai import ModelRequest as Message
from pydantic_ai.direct import model_request

from tieout.models import Model, ModelReply, ModelRequest


def connect(name: str) -> Model:
    async def model(request: ModelRequest) -> ModelReply:
        message = Message.user_text_prompt(request.prompt, instructions=request.instructions)
        response = await model_request(name, [message], model_settings={"timeout": 3600}, instrument=False)
        usage = response.usage
        return ModelReply(text=response.text or "", input_tokens=usage.input_tokens, output_tokens=usage.output_tokens)

    return model
